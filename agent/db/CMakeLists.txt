assay_module(db net base PkgConfig::libpq PkgConfig::libmariadb PkgConfig::sqlite3
             Threads::Threads)
file(GLOB driver_sources CONFIGURE_DEPENDS postgres/*.c mysql/*.c sqlite/*.c remote/*.c)
target_sources(db PRIVATE ${driver_sources})

file(GLOB worker_sources CONFIGURE_DEPENDS sqlite_worker/*.c)
list(FILTER worker_sources EXCLUDE REGEX "/main\\.c$")
add_library(sqlite_worker STATIC ${worker_sources})
target_link_libraries(sqlite_worker PUBLIC base PkgConfig::sqlite3)
add_executable(assay-sqlite sqlite_worker/main.c hex.c sqlite_tokens.c)
target_link_libraries(assay-sqlite sqlite_worker)
add_dependencies(db assay-sqlite)
