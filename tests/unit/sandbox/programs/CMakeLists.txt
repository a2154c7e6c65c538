# Programs that the jail's tests start. They are built for tests alone.
add_executable(jail-probe probe.c)
target_link_libraries(jail-probe jail-confine)

add_executable(jail-mock-worker mock_worker.c)
target_link_libraries(jail-mock-worker base)

add_dependencies(sandbox jail-probe jail-mock-worker)
