assay_module(sql db catalog checks ${PG_QUERY_LIBRARY} PkgConfig::sqlite3)
file(GLOB guards CONFIGURE_DEPENDS postgres/*.c sqlite/*.c)
target_sources(sql PRIVATE ${guards})
