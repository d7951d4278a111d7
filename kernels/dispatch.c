#include "kernels/crossed.h"

extern const Kernels kernels_avx512, kernels_avx2, kernels_neon, kernels_portable;

static const Kernels *const TABLES[] = {
#if defined(__x86_64__)
    &kernels_avx512, &kernels_avx2,
#elif defined(__aarch64__)
    &kernels_neon,
#endif
    &kernels_portable};

const Kernels *kernels_at(int index) {
    return (size_t)index < sizeof TABLES / sizeof TABLES[0] ? TABLES[index] : NULL;
}

#if defined(__x86_64__)

bool kernels_can_run(const Kernels *kernels) {
    // Every processor with AVX2 and FMA also has F16C.
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (kernels == &kernels_avx512)
        return has_avx2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
    return has_avx2 || kernels == &kernels_portable;
}

bool kernels_can_pair(const Kernels *kernels) {
    return kernels == &kernels_avx2 ||
           (kernels == &kernels_avx512 && __builtin_cpu_supports("avx512vnni"));
}

// AMD converts on its adders, and Intel on the ports that multiply.
bool kernels_widen_for_free(void) {
    return __builtin_cpu_is("amd");
}

const CrossedKernels *crossed_kernels(const Kernels *kernels) {
    extern const CrossedKernels crossed_avx512;
    return kernels == &kernels_avx512 ? &crossed_avx512 : NULL;
}

// AMD has two adders beside its two multipliers.
bool crossed_kernels_pay(void) {
    return __builtin_cpu_is("amd");
}

#else

const CrossedKernels *crossed_kernels(const Kernels *kernels) {
    (void)kernels;
    return NULL;
}

bool crossed_kernels_pay(void) {
    return false;
}

bool kernels_can_run(const Kernels *kernels) {
    (void)kernels;
    return true;
}

bool kernels_can_pair(const Kernels *kernels) {
    (void)kernels;
    return false;
}

bool kernels_widen_for_free(void) {
    return false;
}

#endif
