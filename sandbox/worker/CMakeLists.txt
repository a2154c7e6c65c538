# A library of its own, so that the tests' probe is confined by the very same code.
add_library(jail-confine STATIC confine.c)
target_link_libraries(jail-confine PUBLIC base PkgConfig::libseccomp)

file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c pattern/*.c)
list(FILTER sources EXCLUDE REGEX "/confine\\.c$")
add_executable(assay-jail ${sources})
target_link_libraries(assay-jail jail-confine PkgConfig::libpcre2-8)
