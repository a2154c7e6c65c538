assay_module(export source)

file(GLOB worker_sources CONFIGURE_DEPENDS xlsx_worker/*.c)
add_executable(assay-xlsx ${worker_sources} numeral.c)
target_link_libraries(assay-xlsx base PkgConfig::xlsxwriter)
add_dependencies(export assay-xlsx)
