pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Each MODULE/test_NAME.c is the program test-MODULE-NAME, linked with that module and with the
# other C files of its folder. Tests run from the repository's root.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(test ${tests})
    string(REGEX MATCH "(.+)/test_(.+)\\.c" _ ${test})
    set(module ${CMAKE_MATCH_1})
    set(name test-${module}-${CMAKE_MATCH_2})
    file(GLOB fixtures CONFIGURE_DEPENDS ${module}/*.c)
    list(FILTER fixtures EXCLUDE REGEX "/test_[^/]*$")
    add_executable(${name} ${test} ${fixtures})
    target_link_libraries(${name} ${module} PkgConfig::cmocka)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

target_link_libraries(test-catalog-built_in PkgConfig::libpq PkgConfig::sqlite3)
target_link_libraries(test-sql-properties fuzz-support)
