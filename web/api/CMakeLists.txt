assay_module(api http turn auth)
assay_embed(api embedded_page ${PROJECT_SOURCE_DIR}/build/ui *)
