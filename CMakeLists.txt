cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.1.0 LANGUAGES C)

option(ASSAY_SANITIZE "Build with ASan and UBSan, and the wider jail filter that they need" OFF)
option(ASSAY_FUZZ "Build the libFuzzer targets; needs clang and ASSAY_SANITIZE" OFF)
option(ASSAY_TESTS "Build the C tests" OFF)
option(ASSAY_WERROR "Treat warnings as errors" OFF)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)
include(cmake/module.cmake)

# The floors, from the bottom up. Each uses only those before it.
foreach(floor
        base catalog sandbox
        agent/net agent/db agent/llm agent/checks agent/sql agent/store agent/auth agent/curate agent/source
        agent/export agent/semantic agent/tools agent/turn agent/eval agent/mcp
        web/http web/api cli)
    add_subdirectory(${floor})
endforeach()

# A sanitized build has a wider jail, and is never installed.
if(NOT ASSAY_SANITIZE)
    add_subdirectory(packaging)
endif()

add_subdirectory(tests/recall)

if(ASSAY_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(tests/figures)
    add_subdirectory(tests/fan-out)
endif()
if(ASSAY_TESTS OR ASSAY_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
