assay_module(base PkgConfig::libuv PkgConfig::libcjson PkgConfig::libutf8proc Threads::Threads m)
