assay_module(api http turn auth)
