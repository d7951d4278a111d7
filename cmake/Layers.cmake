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

# Tells the op registry which families exist, so that a new one needs no other edit.
function(ovrun_list_op_families target)
    file(GLOB families CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ops/families/*.c)
    list(TRANSFORM families REPLACE ".*/(.*)\\.c$" "FAMILY(\\1)\n")
    list(JOIN families "" listing)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/op_families.inc CONTENT "${listing}")
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
