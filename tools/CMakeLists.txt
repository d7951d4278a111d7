find_package(PkgConfig REQUIRED)
pkg_check_modules(file_formats REQUIRED IMPORTED_TARGET libcjson libpng libjpeg minizip)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(ovrun_tools STATIC ${common_sources})
ovrun_expose_folder(ovrun_tools tools)
target_link_libraries(ovrun_tools PUBLIC ovrun_runtime PkgConfig::file_formats)
# A library that is linked but not used would still be loaded at every start.
target_link_options(ovrun_tools INTERFACE LINKER:--as-needed)

# A folder with a main.c is a program. The plain name `ovrun` belongs to the shared library's target.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */main.c)
list(TRANSFORM programs REPLACE "/.*" "")
add_custom_target(programs)
foreach(program ${programs})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${program}/*.c)
    add_executable(${program}_program ${sources})
    set_target_properties(${program}_program PROPERTIES OUTPUT_NAME ${program})
    target_link_libraries(${program}_program PRIVATE ovrun_tools)
    add_dependencies(programs ${program}_program)
endforeach()

list(TRANSFORM programs APPEND _program)
set(OVRUN_PROGRAMS ${programs} PARENT_SCOPE)
