add_executable(recall EXCLUDE_FROM_ALL recall.c)
target_link_libraries(recall catalog)
