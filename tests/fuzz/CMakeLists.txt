# Each NAME.c is the program fuzz-NAME: a libFuzzer target under ASSAY_FUZZ, and otherwise a test
# that replays seeds/NAME. The C files in support/ are there for any of them.

# These targets test code that is in a program and not in a library.
set(program_of_shell assay-jail)
set(program_of_pattern assay-jail)
set(program_of_settings assay)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
if(NOT ASSAY_FUZZ)
    list(APPEND support replay.c)
endif()
add_library(fuzz-support STATIC ${support} fuzz.h)
set_target_properties(fuzz-support PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(fuzz-support PUBLIC sqlite_worker api eval jail-confine PkgConfig::libpcre2-8)

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM targets replay.c)
list(TRANSFORM targets REPLACE "\\.c$" "")
foreach(name ${targets})
    add_executable(fuzz-${name} ${name}.c)
    target_link_libraries(fuzz-${name} fuzz-support)
    if(program_of_${name})
        target_sources(fuzz-${name} PRIVATE
                       $<FILTER:$<TARGET_OBJECTS:${program_of_${name}}>,EXCLUDE,/main\\.c>)
    endif()
    if(ASSAY_FUZZ)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_test(NAME fuzz-${name} COMMAND fuzz-${name} tests/fuzz/seeds/${name}
                 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    endif()
endforeach()
