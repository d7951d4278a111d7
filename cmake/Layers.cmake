# Lets `target` and its dependents include "folder/header.h". The include path holds a link to that
# one folder, so an include that skips the declared dependencies does not compile.
function(ovrun_expose_folder target folder)
    set(root ${PROJECT_BINARY_DIR}/layers/${folder})
    file(MAKE_DIRECTORY ${root})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${root})
endfunction()

# ovrun_layer(folder USES lower_folder...) builds every source under the folder as ovrun_<folder>.
function(ovrun_layer folder)
    cmake_parse_arguments(LAYER "" "" "USES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    add_library(ovrun_${folder} STATIC ${sources})
    ovrun_expose_folder(ovrun_${folder} ${folder})
    list(TRANSFORM LAYER_USES PREPEND ovrun_)
    target_link_libraries(ovrun_${folder} PUBLIC ${LAYER_USES})
endfunction()

# ovrun_collect(thing IN folder FOR target PATTERN regex ENTRY replacement) lists what the folder's
# sources define, so that an op, a kernel or a lowering registers by existing. Before the target is
# built, ovrun_<thing>s writes the macro FOR_EACH_<THING> to <thing>s.inc, in the folder's layer.
function(ovrun_collect thing)
    cmake_parse_arguments(PARSE_ARGV 1 LIST "" "IN;FOR;PATTERN;ENTRY" "")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${LIST_IN}/*.c)
    string(REGEX MATCH "^[^/]+" layer ${LIST_IN})
    string(TOUPPER FOR_EACH_${thing} name)
    set(output ${PROJECT_BINARY_DIR}/layers/${layer}/${thing}s.inc)
    set(script ${PROJECT_SOURCE_DIR}/cmake/WriteList.cmake)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} "-DSOURCES=${sources}"
                "-DPATTERN=${LIST_PATTERN}" "-DENTRY=${LIST_ENTRY}" -P ${script}
        DEPENDS ${sources} ${script}
        COMMENT "Listing ${thing}s"
        VERBATIM)
    add_custom_target(ovrun_${thing}s DEPENDS ${output})
    add_dependencies(${LIST_FOR} ovrun_${thing}s)
endfunction()
