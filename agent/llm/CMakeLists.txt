assay_module(llm net)
