add_executable(check-figures check.c)
target_link_libraries(check-figures checks)

add_test(NAME figures-quick COMMAND node tests/figures/main.ts $<TARGET_FILE:check-figures> quick
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
