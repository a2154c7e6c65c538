assay_module(net base PkgConfig::libcurl PkgConfig::libsodium)
