assay_module(db net base PkgConfig::libpq PkgConfig::libmariadb PkgConfig::sqlite3
             Threads::Threads)
file(GLOB driver_sources CONFIGURE_DEPENDS postgres/*.c mysql/*.c sqlite/*.c remote/*.c)
target_sources(db PRIVATE ${driver_sources})

file(GLOB worker_sources CONFIGURE_DEPENDS sqlite_worker/*.c)
add_executable(assay-sqlite ${worker_sources} hex.c sqlite_tokens.c)
target_link_libraries(assay-sqlite base PkgConfig::sqlite3)
add_dependencies(db assay-sqlite)
