# Each NAME_fuzzer.c is a libFuzzer target. Other builds compile them too, so that they cannot rot.
file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.c)
list(TRANSFORM fuzzers REPLACE "\\.c$" "")
file(GLOB shared_sources CONFIGURE_DEPENDS common/*.c)
add_library(ovrun_fuzzing STATIC ${shared_sources})
ovrun_expose_folder(ovrun_fuzzing tests)
target_link_libraries(ovrun_fuzzing PUBLIC ovrun_tools)

add_custom_target(fuzzers)
foreach(name ${fuzzers})
    if(OVRUN_SANITIZE MATCHES fuzzer-no-link)
        add_executable(${name} ${name}.c)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${name} OBJECT ${name}.c)
    endif()
    target_link_libraries(${name} PRIVATE ovrun_fuzzing)
    add_dependencies(fuzzers ${name})
endforeach()

# Optimised and fully instrumented, the unrolled kernels take Clang over ten minutes. They keep only
# their checks of addresses.
if(OVRUN_SANITIZE MATCHES fuzzer-no-link)
    get_directory_property(kernels DIRECTORY ${PROJECT_SOURCE_DIR} BUILDSYSTEM_TARGETS)
    list(FILTER kernels INCLUDE REGEX "^ovrun_(kernels|int8|integer)_")
    list(FILTER kernels EXCLUDE REGEX "_kernels$") # these only collect the kernels' names
    foreach(target ${kernels})
        target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all -fsanitize=address
                               -fsanitize-address-outline-instrumentation "SHELL:-mllvm -asan-stack=0")
    endforeach()
endif()
