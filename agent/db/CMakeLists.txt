assay_module(db base PkgConfig::libpq PkgConfig::sqlite3)
