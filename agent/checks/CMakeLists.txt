assay_module(checks base)
