assay_module(curate sql db llm catalog PkgConfig::libutf8proc)
file(GLOB dbt_sources CONFIGURE_DEPENDS dbt/*.c)
target_sources(curate PRIVATE ${dbt_sources})
