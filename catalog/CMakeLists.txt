assay_module(catalog base PkgConfig::yaml-0.1 PkgConfig::libutf8proc ${STEMMER_LIBRARY} m)

file(GLOB parts CONFIGURE_DEPENDS read/*.c hide/*.c search/*.c)
target_sources(catalog PRIVATE ${parts})
