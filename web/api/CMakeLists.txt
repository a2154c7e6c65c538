assay_module(api http mcp turn auth export)
assay_embed(api embedded_page ${PROJECT_SOURCE_DIR}/build/ui *)
assay_embed(api embedded_openapi ${CMAKE_CURRENT_SOURCE_DIR}/openapi *.yaml)
