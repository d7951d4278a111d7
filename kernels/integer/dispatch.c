#include "kernels/choice.h"
#include "kernels/integer/kernels.h"

extern const IntegerKernels integer_avx512, integer_avx2, integer_neon, integer_portable;

// In the order of kernels_at.
static const IntegerKernels *const TABLES[] = {
#if defined(__x86_64__)
    &integer_avx512, &integer_avx2,
#elif defined(__aarch64__)
    &integer_neon,
#endif
    &integer_portable};

const IntegerKernels *integer_kernels_up_to(const char *cap) {
    const Kernels *floats = kernels_up_to(cap);
    if (!floats)
        return NULL;
    int index = sizeof TABLES / sizeof TABLES[0] - 1;
    while (index > 0 && kernels_at(index) != floats)
        index--;
#if defined(__x86_64__)
    if (TABLES[index] == &integer_avx512 && !__builtin_cpu_supports("avx512vnni"))
        return &integer_avx2;
#endif
    return TABLES[index];
}
