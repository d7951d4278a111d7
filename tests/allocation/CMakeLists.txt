# The linker sends the library's calls of these functions to failures.c.
add_executable(allocation_test main.c failures.c sweep.c ../kernels/script.c
               $<TARGET_OBJECTS:random_layers>)
foreach(function malloc calloc realloc posix_memalign free mmap munmap arena_alloc arena_reset)
    target_link_options(allocation_test PRIVATE LINKER:--wrap=${function})
endforeach()
target_link_libraries(allocation_test PRIVATE ovrun_test_support)
set_target_properties(allocation_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME allocation_test COMMAND allocation_test)
