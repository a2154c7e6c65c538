assay_module(api http mcp turn auth)
assay_embed(api embedded_page ${PROJECT_SOURCE_DIR}/build/ui *)
