#include "kernels/choice.h"
#include "kernels/int8/kernels.h"

#include <strings.h>

#if defined(__x86_64__)

#include <cpuid.h>

extern const Int8Kernels int8_avx512, int8_avx2_vnni, int8_avx2, int8_portable;
static const Int8Kernels *const TABLES[] = {&int8_avx512, &int8_avx2_vnni, &int8_avx2,
                                            &int8_portable};

// Not every compiler's __builtin_cpu_supports knows it.
static bool has_avx_vnni(void) {
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & bit_AVXVNNI);
}

static bool has_extension(const Int8Kernels *kernels) {
    if (kernels == &int8_avx512)
        return __builtin_cpu_supports("avx512vnni");
    return kernels != &int8_avx2_vnni || has_avx_vnni();
}

#elif defined(__aarch64__)

#include <sys/auxv.h>

extern const Int8Kernels int8_neon_dot, int8_neon, int8_portable;
static const Int8Kernels *const TABLES[] = {&int8_neon_dot, &int8_neon, &int8_portable};

static bool has_extension(const Int8Kernels *kernels) {
    return kernels != &int8_neon_dot || (getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
}

#else

extern const Int8Kernels int8_portable;
static const Int8Kernels *const TABLES[] = {&int8_portable};

static bool has_extension(const Int8Kernels *kernels) {
    return kernels == &int8_portable;
}

#endif

const Int8Kernels *int8_kernels_at(int index) {
    return (size_t)index < sizeof TABLES / sizeof TABLES[0] ? TABLES[index] : NULL;
}

bool int8_kernels_can_run(const Int8Kernels *kernels) {
    return kernels_can_run(kernels_at(kernels_index(kernels->float_isa))) && has_extension(kernels);
}

const Int8Kernels *int8_kernels_up_to(const char *cap) {
    bool is_allowed = !cap || !*cap;
    const Int8Kernels *kernels;
    for (int i = 0; (kernels = int8_kernels_at(i)); i++) {
        is_allowed = is_allowed || strcasecmp(cap, kernels->isa) == 0 ||
                     kernels_index(kernels->float_isa) > kernels_index(cap);
        if (is_allowed && int8_kernels_can_run(kernels))
            break;
    }
    return kernels;
}
