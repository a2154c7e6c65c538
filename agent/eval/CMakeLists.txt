assay_module(eval turn m)
