assay_module(semantic source llm store)
