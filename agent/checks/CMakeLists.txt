assay_module(checks base catalog)

file(GLOB parts CONFIGURE_DEPENDS figures/*.c grounding/*.c)
target_sources(checks PRIVATE ${parts})
