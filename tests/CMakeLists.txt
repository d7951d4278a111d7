find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(ovrun_test_support STATIC ${support_sources})
ovrun_expose_folder(ovrun_test_support tests)
target_link_libraries(ovrun_test_support PUBLIC ovrun_runtime PkgConfig::cmocka)
target_compile_definitions(ovrun_test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
if(TARGET ovrun_tools)
    target_link_libraries(ovrun_test_support PUBLIC ovrun_tools LibXml2::LibXml2)
endif()

# Each FOLDER/NAME_test.c is a program.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
if(NOT OVRUN_TOOLS)
    list(FILTER test_sources EXCLUDE REGEX "^tools/")
endif()
foreach(source ${test_sources})
    string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1_\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ovrun_test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    if(source MATCHES "^tools/")
        add_dependencies(${name} programs)
    endif()
    add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(kernels)

if(OVRUN_TOOLS)
    add_subdirectory(fuzz)
    add_subdirectory(allocation)
    foreach(device CPU REF)
        add_test(NAME golden_${device}
                 COMMAND ovcheck_program golden ${CMAKE_CURRENT_SOURCE_DIR}/golden --device ${device})
    endforeach()
endif()
