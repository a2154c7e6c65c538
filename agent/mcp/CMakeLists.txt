assay_module(mcp turn PkgConfig::libsodium)
