assay_module(curate sql)
