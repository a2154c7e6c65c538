assay_module(source curate auth PkgConfig::libsodium)
