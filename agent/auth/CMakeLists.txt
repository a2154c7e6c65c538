assay_module(auth base PkgConfig::libsodium)
