assay_module(sandbox catalog)
add_subdirectory(worker)
add_dependencies(sandbox assay-jail)

if(ASSAY_TESTS)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/unit/sandbox/programs test-programs)
endif()
