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

static bool can_run(const IntegerKernels *kernels) {
#if defined(__x86_64__)
    if (kernels == &integer_avx512 && !__builtin_cpu_supports("avx512vnni"))
        return false;
#endif
    return kernels_can_run(kernels_at(kernels_index(kernels->isa)));
}

const IntegerKernels *integer_kernels_up_to(const char *cap) {
    const Kernels *floats = kernels_up_to(cap);
    for (size_t i = 0; floats && i < sizeof TABLES / sizeof TABLES[0]; i++)
        if (kernels_index(TABLES[i]->isa) >= kernels_index(floats->isa) && can_run(TABLES[i]))
            return TABLES[i];
    return NULL;
}
