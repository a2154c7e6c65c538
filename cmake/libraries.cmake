find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(package libuv libcurl libcjson yaml-0.1 libseccomp libpcre2-8 libpq sqlite3 libsodium
                libutf8proc libmariadb xlsxwriter)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)

pkg_check_modules(libllhttp QUIET IMPORTED_TARGET libllhttp)
if(libllhttp_FOUND)
    add_library(llhttp ALIAS PkgConfig::libllhttp)
else()
    # Debian 12 ships llhttp as sources, which accept malformed framing unless built strict.
    find_path(LLHTTP_SOURCES llhttp.c PATHS /usr/share/llhttp REQUIRED)
    find_path(LLHTTP_HEADERS llhttp.h PATHS /usr/share/include/llhttp REQUIRED)
    add_library(llhttp STATIC ${LLHTTP_SOURCES}/llhttp.c ${LLHTTP_SOURCES}/api.c
                              ${LLHTTP_SOURCES}/http.c)
    target_include_directories(llhttp SYSTEM PUBLIC ${LLHTTP_HEADERS})
    target_compile_definitions(llhttp PUBLIC LLHTTP_STRICT_MODE=1)
    target_compile_options(llhttp PRIVATE -w)
endif()
