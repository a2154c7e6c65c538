assay_module(store db)
assay_embed(store embedded_migrations ${CMAKE_CURRENT_SOURCE_DIR}/migrations *.sql)
