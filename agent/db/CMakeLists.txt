assay_module(db base PkgConfig::libpq Threads::Threads)
file(GLOB postgres_sources CONFIGURE_DEPENDS postgres/*.c)
target_sources(db PRIVATE ${postgres_sources})
