assay_module(catalog base PkgConfig::yaml-0.1)
