# The package is assembled in python/ of the build folder, which can go on PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/ovrun)

# The stable ABI lets one wheel serve Python 3.11 and all later ones.
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(python MODULE ${sources})
target_compile_definitions(python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(python PRIVATE ovrun_runtime Python::Module)
target_link_options(python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                                        LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB modules CONFIGURE_DEPENDS ovrun/*.py ovrun/*.pyi ovrun/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
    get_filename_component(name ${module} NAME)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
# ovrun.testing runs its own ovcheck, whatever is on PATH.
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin/ovcheck ${package}/ovcheck SYMBOLIC)

if(SKBUILD)
    install(TARGETS python ovcheck_program DESTINATION ovrun COMPONENT wheel)
    install(TARGETS ${OVRUN_PROGRAMS} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()
