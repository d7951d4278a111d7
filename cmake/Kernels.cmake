# Compiles kernels/isa once for each instruction set of the target architecture. Only these objects
# get the instruction set's flags, so the library runs anywhere and chooses a table at start-up.
set(OVRUN_FLAGS_avx2 -mavx2 -mfma -mf16c)
set(OVRUN_FLAGS_avx512 ${OVRUN_FLAGS_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)

set(instruction_sets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND instruction_sets avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND instruction_sets neon)
endif()

add_library(ovrun_kernels STATIC kernels/dispatch.c)
ovrun_expose_folder(ovrun_kernels kernels)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/isa/*.c)
foreach(isa ${instruction_sets})
    add_library(ovrun_kernels_${isa} OBJECT ${kernel_sources})
    ovrun_expose_folder(ovrun_kernels_${isa} kernels)
    target_compile_options(ovrun_kernels_${isa} PRIVATE ${OVRUN_FLAGS_${isa}})
    target_compile_definitions(ovrun_kernels_${isa} PRIVATE
                               ISA=${isa} ISA_HEADER="kernels/simd/${isa}.h")
    target_sources(ovrun_kernels PRIVATE $<TARGET_OBJECTS:ovrun_kernels_${isa}>)
endforeach()
