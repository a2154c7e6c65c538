assay_module(sql db catalog checks ${PG_QUERY_LIBRARY} PkgConfig::sqlite3)
file(GLOB guards CONFIGURE_DEPENDS postgres/*.c sqlite/*.c mysql/*.c remote/*.c)
target_sources(sql PRIVATE ${guards})
