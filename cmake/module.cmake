# assay_module(NAME [LIBRARY...]): a static library of the C files in the current folder.
function(assay_module name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_library(${name} STATIC ${sources} CMakeLists.txt)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# assay_embed(TARGET SYMBOL FOLDER GLOB...): compiles the matching files below FOLDER into TARGET,
# as `const struct embedded_folder SYMBOL` (see base/embedded.h).
function(assay_embed target symbol folder)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(blobs "")
    set(entries "")
    set(count 0)
    foreach(file ${files})
        file(RELATIVE_PATH path ${folder} ${file})
        set(blob ${symbol}_${count})
        string(APPEND blobs "EMBEDDED_BLOB(${blob}, \"${file}\");\n")
        string(APPEND entries "    { \"${path}\", ${blob}, ${blob}_end },\n")
        math(EXPR count "${count} + 1")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#include \"base/embedded.h\"
@blobs@static const struct embedded_file files[] = {
@entries@    { 0 }
};
const struct embedded_folder @symbol@ = { files, @count@ };
")
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
    target_sources(${target} PRIVATE ${source})
endfunction()
