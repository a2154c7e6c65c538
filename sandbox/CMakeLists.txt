assay_module(sandbox catalog)
add_subdirectory(worker)
add_dependencies(sandbox assay-jail)
