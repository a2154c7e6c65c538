assay_module(turn tools store)
assay_embed(turn embedded_prompts ${PROJECT_SOURCE_DIR}/prompts *.md)
