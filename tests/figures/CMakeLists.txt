add_executable(check-figures check.c)
target_link_libraries(check-figures checks)
