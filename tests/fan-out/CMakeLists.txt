add_executable(time-grounding time.c)
target_link_libraries(time-grounding sql)
