add_executable(recall EXCLUDE_FROM_ALL recall.c nearness.c)
target_link_libraries(recall semantic)
