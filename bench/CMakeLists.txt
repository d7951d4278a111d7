# It builds its networks with the tests' support library.
add_executable(gna_speed gna_speed.c)
target_link_libraries(gna_speed PRIVATE ovrun_test_support)
