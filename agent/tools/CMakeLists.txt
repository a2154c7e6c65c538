assay_module(tools source sandbox llm)
