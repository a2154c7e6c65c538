assay_module(auth store PkgConfig::libsodium)
