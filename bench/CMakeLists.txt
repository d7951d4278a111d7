# These build their models with the tests' support library.
foreach(program gna_speed scaling)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE ovrun_test_support)
endforeach()
