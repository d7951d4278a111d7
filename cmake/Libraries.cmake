# The public libraries, ovrun::ovrun and ovrun::static. Each holds the runtime layer whole and what
# that needs of the others, and exports only what ovrun.h declares.
add_library(ovrun SHARED $<TARGET_OBJECTS:ovrun_runtime>)
target_link_libraries(ovrun PRIVATE ovrun_runtime)
target_link_options(ovrun PRIVATE -Wl,--no-undefined)
# Until 1.0, a minor version may change the ABI.
set_target_properties(ovrun PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Hidden visibility means nothing inside an archive, where a name such as graph_create would clash
# with the program's own. So the objects are linked into one, whose hidden names are made local.
set(lower_layers ovrun_devices ovrun_ir_reader ovrun_transforms ovrun_kernels ovrun_ops ovrun_core)
list(TRANSFORM lower_layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE lower_archives)
set(merged ${PROJECT_BINARY_DIR}/ovrun.o)
add_custom_command(
    OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r -o ${merged} --whole-archive $<TARGET_FILE:ovrun_runtime>
            --no-whole-archive --start-group ${lower_archives} --end-group
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
    DEPENDS ovrun_runtime ${lower_layers}
    VERBATIM)
add_library(ovrun_static STATIC ${merged})
set_target_properties(ovrun_static PROPERTIES OUTPUT_NAME ovrun EXPORT_NAME static LINKER_LANGUAGE C)

# By name, so that a project needs to find nothing else, nor even to enable C.
set(OVRUN_SYSTEM_LIBRARIES xml2 ${OpenMP_C_LIB_NAMES} m ${CMAKE_DL_LIBS})
target_link_libraries(ovrun_static INTERFACE ${OVRUN_SYSTEM_LIBRARIES})

foreach(library ovrun ovrun_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
add_library(ovrun::ovrun ALIAS ovrun)
add_library(ovrun::static ALIAS ovrun_static)
