#include "core/small_float.h"
#include "kernels/kernels.h"
#include "tests/support/testing.h"

#include <math.h>

// By the definition of binary16.
static double half_value(int code) {
    const int exponent = code >> 10 & 31, mantissa = code & 1023;
    const double sign = code >> 15 ? -1 : 1;
    if (exponent == 31)
        return mantissa ? NAN : sign * INFINITY;
    return sign * (exponent ? ldexp(1024 + mantissa, exponent - 25) : ldexp(mantissa, -24));
}

static void every_half_widens_exactly(void **state) {
    (void)state;
    for (volatile int code = 0; code <= UINT16_MAX; code++) {
        const double expected = half_value(code), wide = f16_to_float((uint16_t)code);
        CHECK(isnan(expected) ? isnan(wide)
                              : wide == expected && !signbit(wide) == !signbit(expected));
    }
}

static void kernels_convert_every_half_both_ways(void **state) {
    (void)state;
    for (int i = 0; kernels_at(i); i++) {
        for (int code = 0; kernels_can_run(kernels_at(i)) && code <= UINT16_MAX; code++) {
            uint16_t half = (uint16_t)code;
            float wide;
            kernels_at(i)->widen(&wide, &half, 1);
            kernels_at(i)->convert(&half, NUMBER_F16, &wide, NUMBER_F32, 1);
            CHECK(isnan(half_value(code)) ? isnan(wide) && isnan(half_value(half))
                                          : wide == half_value(code) && half == code);
        }
    }
}

// As in a process that has loaded a library built with -ffast-math. An epsilon of 1e-5 is
// subnormal in f16.
static void halves_survive_a_host_that_flushes_subnormals(void **state) {
#ifdef __x86_64__
    const unsigned flushing = 0x8040, before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(before | flushing);
    every_half_widens_exactly(state);
    kernels_convert_every_half_both_ways(state);
    __builtin_ia32_ldmxcsr(before);
#else
    (void)state;
    skip(); // it sets x86's control register
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_widens_exactly),
        cmocka_unit_test(kernels_convert_every_half_both_ways),
        cmocka_unit_test(halves_survive_a_host_that_flushes_subnormals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
