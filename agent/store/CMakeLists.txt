assay_module(store db)
