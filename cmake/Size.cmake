# Keeps a release of the library small, by means that cost no speed. .ci/run checks the result.
if(OVRUN_SANITIZE)
    return()
endif()

function(ovrun_in_release variable)
    set(${variable} "$<$<CONFIG:Release>:${ARGN}>" PARENT_SCOPE)
endfunction()

# Code that takes no time to speak of, even in loading a model, is compiled for size.
ovrun_in_release(for_size -Os)
file(GLOB cold_sources CONFIGURE_DEPENDS
     devices/gna/*.c ir_reader/kaldi/*.c ir_reader/legacy/*.c
     ir_reader/emitter.c ir_reader/info_writer.c ir_reader/mistakes.c ir_reader/parse_bodies.c
     ir_reader/shape_constants.c ir_reader/supported.c ir_reader/writer.c ir_reader/xml_writer.c
     ops/control.c ops/families/control.c ops/families/state.c runtime/compile.c runtime/model.c
     runtime/options.c runtime/reshape.c runtime/tensor.c
     transforms/fuse_*.c transforms/lift_state.c transforms/outline.c)
list(FILTER cold_sources EXCLUDE REGEX "/devices/gna/(executor|matrix|simulate|stages|step)\\.c$")
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS "${for_size}")

# So are the portable kernels, where they are only a fallback. Their matrix tile would suffer.
if(NOT instruction_sets STREQUAL portable)
    foreach(family kernels int8 integer)
        target_compile_options(ovrun_${family}_portable PRIVATE "${for_size}")
    endforeach()
    ovrun_in_release(for_speed -O2)
    set_source_files_properties(kernels/isa/gemm.c PROPERTIES COMPILE_OPTIONS "${for_speed}")
endif()

# Only loops and functions are aligned, and what only the tools use is left out.
ovrun_in_release(compact -ffunction-sections -fdata-sections $<$<C_COMPILER_ID:GNU>:-fno-align-jumps>)
get_directory_property(targets BUILDSYSTEM_TARGETS)
foreach(target ${targets})
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS "${compact}")
endforeach()
target_link_options(ovrun PRIVATE LINKER:--gc-sections)

# A host may unwind from its callbacks. Through other code only debuggers and profilers do, so its
# tables go in .debug_frame, which needs some -g, and which stripping removes.
if(NOT CMAKE_C_FLAGS MATCHES "(^| )-g")
    set(least_debugging -g1)
endif()
ovrun_in_release(debug_frames -fno-asynchronous-unwind-tables -fno-unwind-tables ${least_debugging})
foreach(layer ops transforms devices ir_reader)
    target_compile_options(ovrun_${layer} PRIVATE "${debug_frames}")
endforeach()
set_source_files_properties(devices/gna/step.c PROPERTIES COMPILE_OPTIONS -fasynchronous-unwind-tables)
