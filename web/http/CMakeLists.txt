assay_module(http base llhttp)
