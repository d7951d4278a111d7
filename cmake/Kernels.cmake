# Compiles kernels/isa once for each instruction set of the target architecture. Only these objects
# get the instruction set's flags, so the library runs anywhere and chooses a table at start-up.
set(OVRUN_FLAGS_avx2 -mavx2 -mfma -mf16c -mprfchw)
set(OVRUN_FLAGS_avx512 ${OVRUN_FLAGS_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
set(OVRUN_INTEGER_FLAGS_avx512 -mavx512vnni)

set(instruction_sets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND instruction_sets avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND instruction_sets neon)
endif()

add_library(ovrun_kernels STATIC kernels/choice.c kernels/dispatch.c kernels/int8/dispatch.c
                                 kernels/integer/dispatch.c)
ovrun_expose_folder(ovrun_kernels kernels)

# `name` ends the names of the kernels, which are written over the vectors of `isa`.
function(ovrun_kernel_objects target folder isa name)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_library(${target} OBJECT ${sources})
    ovrun_expose_folder(${target} kernels)
    target_compile_options(${target} PRIVATE ${OVRUN_FLAGS_${isa}})
    # In a function with over 100 loops, GCC would no longer give the innermost the registers.
    target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:--param=ira-max-loops-num=1000>)
    target_compile_definitions(${target} PRIVATE ISA=${name} ISA_HEADER="kernels/simd/${isa}.h")
    target_sources(ovrun_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

function(ovrun_int8_objects isa name)
    ovrun_kernel_objects(ovrun_int8_${name} kernels/int8/isa ${isa} ${name})
    target_compile_options(ovrun_int8_${name} PRIVATE ${ARGN})
    target_compile_definitions(ovrun_int8_${name} PRIVATE ISA_NAME="${name}" FLOAT_ISA_NAME="${isa}"
                                                          INT8_HEADER="kernels/int8/simd/${isa}.h")
endfunction()

foreach(isa ${instruction_sets})
    ovrun_int8_objects(${isa} ${isa})
    ovrun_kernel_objects(ovrun_kernels_${isa} kernels/isa ${isa} ${isa})
    ovrun_kernel_objects(ovrun_integer_${isa} kernels/integer/isa ${isa} ${isa})
    target_compile_options(ovrun_integer_${isa} PRIVATE ${OVRUN_INTEGER_FLAGS_${isa}})
    target_compile_definitions(ovrun_integer_${isa} PRIVATE
                               ISA_NAME="${isa}" INTEGER_HEADER="kernels/integer/simd/${isa}.h")
endforeach()
if(avx2 IN_LIST instruction_sets)
    ovrun_int8_objects(avx2 avx2_vnni -DHAS_DOT_PRODUCT)
elseif(neon IN_LIST instruction_sets)
    ovrun_int8_objects(neon neon_dot -DHAS_DOT_PRODUCT -march=armv8.2-a+dotprod)
endif()
