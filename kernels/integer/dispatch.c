#include "kernels/integer/kernels.h"
#include "kernels/kernels.h"

#include <strings.h>

extern const IntegerKernels integer_avx512, integer_avx2, integer_neon, integer_portable;

// In the order of kernels_at.
static const IntegerKernels *const TABLES[] = {
#if defined(__x86_64__)
    &integer_avx512, &integer_avx2,
#elif defined(__aarch64__)
    &integer_neon,
#endif
    &integer_portable};

static bool can_run(int index) {
#if defined(__x86_64__)
    if (TABLES[index] == &integer_avx512 && !__builtin_cpu_supports("avx512vnni"))
        return false;
#endif
    return kernels_can_run(kernels_at(index));
}

const IntegerKernels *integer_kernels_up_to(const char *cap) {
    bool is_allowed = !cap || !*cap;
    for (int i = 0; i < (int)(sizeof TABLES / sizeof TABLES[0]); i++) {
        is_allowed = is_allowed || strcasecmp(cap, TABLES[i]->isa) == 0;
        if (is_allowed && can_run(i))
            return TABLES[i];
    }
    return NULL;
}
