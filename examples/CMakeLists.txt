foreach(example read_digit continue_tokens)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE ovrun::ovrun)
endforeach()
add_dependencies(programs continue_tokens) # the tools' tests run it

add_test(NAME example_read_digit COMMAND read_digit WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(example_read_digit PROPERTIES PASS_REGULAR_EXPRESSION "^It is a 3\\.\n$")
