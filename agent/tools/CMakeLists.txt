assay_module(tools semantic sandbox llm)
