assay_module(checks base)

file(GLOB figures CONFIGURE_DEPENDS figures/*.c)
target_sources(checks PRIVATE ${figures})
