# This test needs no library, not even cmocka, so that it can be cross-compiled and emulated.
add_executable(kernels_test main.c layers.c accuracy.c
               ../support/checks.c ../support/evaluation.c ../support/literals.c)
ovrun_expose_folder(kernels_test tests)
target_link_libraries(kernels_test PRIVATE ovrun_runtime)
set_target_properties(kernels_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME kernels_test COMMAND kernels_test)
