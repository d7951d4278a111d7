# These tests need no library, not even cmocka, so that they can be cross-compiled and emulated.
add_library(kernel_test_support OBJECT script.c failure.c
            ../support/checks.c ../support/evaluation.c ../support/literals.c)
ovrun_expose_folder(kernel_test_support tests)
target_link_libraries(kernel_test_support PUBLIC ovrun_runtime)

function(ovrun_kernel_test name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE kernel_test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

ovrun_kernel_test(kernels_test main.c layers.c row_layers.c layer_parts.c accuracy.c)
ovrun_kernel_test(int8_test int8_main.c quantized.c)
