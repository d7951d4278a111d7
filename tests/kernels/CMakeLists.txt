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

file(GLOB layers CONFIGURE_DEPENDS *layers.c)
add_library(random_layers OBJECT layer_kinds.c layer_parts.c ${layers})
target_link_libraries(random_layers PRIVATE kernel_test_support)
ovrun_collect(layer_table IN tests/kernels FOR random_layers
              PATTERN [[const LayerKind ([a-z0-9_]+).. =]] ENTRY [[\1]])

ovrun_kernel_test(kernels_test main.c accuracy.c $<TARGET_OBJECTS:random_layers>)
ovrun_kernel_test(int8_test int8_main.c quantized.c)
