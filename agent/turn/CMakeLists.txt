assay_module(turn tools store)
