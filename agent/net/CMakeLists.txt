assay_module(net base PkgConfig::libcurl)
