// The tables of this build, and what this processor makes of them.
#include "kernels/crossed.h"

#if defined(__x86_64__)
#define HAS(feature) __builtin_cpu_supports(#feature)
#else
#include <sys/auxv.h>
#define HAS(feature) (getauxval(AT_HWCAP) & HWCAP_##feature)
#endif

// The build lists the sets of cmake/Kernels.cmake in instruction_sets.inc.
#define INSTRUCTION_SET(name, is_present) extern const Kernels kernels_##name;
#include "instruction_sets.inc"
#undef INSTRUCTION_SET

#define INSTRUCTION_SET(name, is_present) &kernels_##name,
static const Kernels *const TABLES[] = {
#include "instruction_sets.inc"
};
#undef INSTRUCTION_SET

bool kernels_can_run(const Kernels *kernels) {
    bool can_run = false;
#define INSTRUCTION_SET(name, is_present) can_run |= kernels == &kernels_##name && (is_present);
#include "instruction_sets.inc"
#undef INSTRUCTION_SET
    return can_run;
}

const Kernels *kernels_at(int index) {
    return (size_t)index < sizeof TABLES / sizeof TABLES[0] ? TABLES[index] : NULL;
}

#if defined(__x86_64__)

bool kernels_can_pair(const Kernels *kernels) {
    return kernels->has_pairs && (kernels != &kernels_avx512 || HAS(avx512vnni));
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

bool kernels_can_pair(const Kernels *kernels) {
    return kernels->has_pairs;
}

bool kernels_widen_for_free(void) {
    return false;
}

#endif
