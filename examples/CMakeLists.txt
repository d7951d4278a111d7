add_executable(read_digit read_digit.c)
target_link_libraries(read_digit PRIVATE ovrun::ovrun)

add_test(NAME example_read_digit COMMAND read_digit WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(example_read_digit PROPERTIES PASS_REGULAR_EXPRESSION "^It is a 3\\.\n$")
