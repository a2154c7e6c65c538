set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Helpers are found beside the program that starts them, tests included.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wno-missing-field-initializers -g -fPIE)
add_link_options(-pie -Wl,--as-needed -Wl,-z,relro,-z,now,-z,noexecstack)

if(ASSAY_WERROR)
    add_compile_options(-Werror)
endif()

if(ASSAY_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Assertions stay on in both builds.
if(ASSAY_SANITIZE)
    add_compile_definitions(ASSAY_SANITIZE)
    add_compile_options(-O1 -fno-omit-frame-pointer -fsanitize=address,undefined
                        -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong)
endif()
