# Compiles kernels/isa once for each instruction set of the target architecture. Only these objects
# get the instruction set's flags, so the library runs anywhere and chooses a table at start-up.

# ovrun_instruction_set(name FLAGS flag... NEEDS feature...), for the header kernels/simd/name.h.
# Features are named as for __builtin_cpu_supports on x86, and as after HWCAP_ on Arm.
macro(ovrun_instruction_set name)
    cmake_parse_arguments(ISA "" "" "FLAGS;NEEDS" ${ARGN})
    list(APPEND instruction_sets ${name})
    set(OVRUN_FLAGS_${name} ${ISA_FLAGS})
    list(TRANSFORM ISA_NEEDS REPLACE "(.+)" " && HAS(\\1)")
    string(APPEND instruction_set_listing "INSTRUCTION_SET(${name}, true" ${ISA_NEEDS} ")\n")
endmacro()

# The fastest first. Every processor with AVX2 and FMA also has F16C.
set(instruction_sets "")
set(instruction_set_listing "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2_flags -mavx2 -mfma -mf16c -mprfchw)
    ovrun_instruction_set(avx512 FLAGS ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                          NEEDS avx2 fma avx512f avx512dq avx512bw avx512vl)
    ovrun_instruction_set(avx2 FLAGS ${avx2_flags} NEEDS avx2 fma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    ovrun_instruction_set(neon)
endif()
ovrun_instruction_set(portable)
set(OVRUN_INTEGER_FLAGS_avx512 -mavx512vnni)

add_library(ovrun_kernels STATIC kernels/choice.c kernels/dispatch.c kernels/int8/dispatch.c
                                 kernels/integer/dispatch.c)
ovrun_expose_folder(ovrun_kernels kernels)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/instruction_sets.inc
     CONTENT "${instruction_set_listing}")
target_include_directories(ovrun_kernels PRIVATE ${PROJECT_BINARY_DIR}/generated)

# A kernel's definition, `result KERNEL(<prefix>name)(parameters)`, puts it in its family's table.
function(ovrun_kernel_family family folder prefix)
    ovrun_collect(${family}_kernel IN ${folder} FOR ovrun_kernels ENTRY [[\1, \2, \3]]
                  PATTERN "([A-Za-z0-9_]+ [*]*)KERNEL[(]${prefix}([a-z0-9_]+)[)]([(][^{]*[)]) {")
endfunction()

ovrun_kernel_family(float kernels/isa "")
ovrun_kernel_family(int8 kernels/int8/isa int8_)
ovrun_kernel_family(integer kernels/integer/isa "")

# `name` ends the names of the kernels, which are written over the vectors of `isa`.
function(ovrun_kernel_objects target folder isa name)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_library(${target} OBJECT ${sources})
    ovrun_expose_folder(${target} kernels)
    add_dependencies(${target} ovrun_float_kernels ovrun_int8_kernels ovrun_integer_kernels)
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

function(ovrun_integer_objects isa)
    ovrun_kernel_objects(ovrun_integer_${isa} kernels/integer/isa ${isa} ${isa})
    target_compile_options(ovrun_integer_${isa} PRIVATE ${OVRUN_INTEGER_FLAGS_${isa}})
    target_compile_definitions(ovrun_integer_${isa} PRIVATE
                               ISA_NAME="${isa}" INTEGER_HEADER="kernels/integer/simd/${isa}.h")
endfunction()

# A set without a header for one of the two families of integer kernels uses a slower set's.
foreach(isa ${instruction_sets})
    ovrun_kernel_objects(ovrun_kernels_${isa} kernels/isa ${isa} ${isa})
    if(EXISTS ${PROJECT_SOURCE_DIR}/kernels/int8/simd/${isa}.h)
        ovrun_int8_objects(${isa} ${isa})
    endif()
    if(EXISTS ${PROJECT_SOURCE_DIR}/kernels/integer/simd/${isa}.h)
        ovrun_integer_objects(${isa})
    endif()
endforeach()
if(avx2 IN_LIST instruction_sets)
    ovrun_int8_objects(avx2 avx2_vnni -DHAS_DOT_PRODUCT)
elseif(neon IN_LIST instruction_sets)
    ovrun_int8_objects(neon neon_dot -DHAS_DOT_PRODUCT -march=armv8.2-a+dotprod)
endif()
