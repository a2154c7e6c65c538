assay_module(source curate PkgConfig::libsodium)
