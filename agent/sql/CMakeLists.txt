assay_module(sql db catalog ${PG_QUERY_LIBRARY})
