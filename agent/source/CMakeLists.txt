assay_module(source curate)
