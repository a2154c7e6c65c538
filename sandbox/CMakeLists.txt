assay_module(sandbox catalog)
