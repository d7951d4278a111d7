cmake_minimum_required(VERSION 3.18)
project(ovrun VERSION 0.1.0 DESCRIPTION "An inference runtime for OpenVINO IR" LANGUAGES C)

option(OVRUN_TOOLS "Build the command-line tools and examples" ON)
option(OVRUN_TESTS "Build the tests, which need cmocka" OFF)
option(OVRUN_KERNEL_TEST_ONLY "Build only the kernel test, which cross-compiles without libraries" OFF)
option(OVRUN_WERROR "Treat warnings as errors" OFF)
set(OVRUN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Layers.cmake)

find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

# Each layer can include only itself and the layers that it names.
ovrun_layer(core)
include(cmake/Kernels.cmake)
ovrun_layer(ops USES core)
ovrun_layer(transforms USES ops)
ovrun_layer(devices USES transforms kernels)
ovrun_layer(runtime USES devices)

target_link_libraries(ovrun_core PUBLIC m Threads::Threads PRIVATE OpenMP::OpenMP_C)
target_include_directories(ovrun_core PUBLIC include)
target_compile_definitions(ovrun_core PUBLIC OVRUN_VERSION="${PROJECT_VERSION}")
target_link_libraries(ovrun_devices PRIVATE ${CMAKE_DL_LIBS})
ovrun_list_op_families(ovrun_ops)

enable_testing()
if(OVRUN_KERNEL_TEST_ONLY)
    ovrun_expose_folder(ovrun_runtime ir_reader)
    add_subdirectory(tests/kernels)
    return()
endif()

find_package(LibXml2 REQUIRED)
ovrun_layer(ir_reader USES ops)
target_link_libraries(ovrun_ir_reader PRIVATE LibXml2::LibXml2)
target_link_libraries(ovrun_runtime PUBLIC ovrun_ir_reader)
ovrun_shared_library(ovrun FROM runtime)

if(OVRUN_TOOLS)
    add_subdirectory(tools)
    add_subdirectory(examples)
endif()
if(OVRUN_TESTS)
    add_subdirectory(tests)
endif()
