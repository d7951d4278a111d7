// The compiler's generic vectors, for any processor. See kernels/simd.h.
#pragma once

#include <math.h>

typedef float Vec __attribute__((vector_size(16)));
typedef uint32_t Bits __attribute__((vector_size(16)));
typedef uint16_t Halves __attribute__((vector_size(8)));

enum { LANES = 4, PANEL_VECTORS = 2, ACCUMULATORS = 8 };

#include "kernels/simd/unmasked.h"

TEMPLATE Vec vec_splat(float x) {
    return (Vec){x, x, x, x};
}

TEMPLATE Vec choose(Bits mask, Vec yes, Vec no) {
    return (Vec)((mask & (Bits)yes) | (~mask & (Bits)no));
}

// Neither conversion has a subnormal operand, which the host program may have set to flush to zero.
TEMPLATE Vec vec_load_f16(const void *from) {
    Halves halves;
    memcpy(&halves, from, sizeof halves);
    const Bits bits = __builtin_convertvector(halves, Bits);
    const Vec subnormal = (Vec)((bits & 0x3FF) | (Bits)vec_splat(0.5F)) - 0.5F;
    const Vec normal = (Vec)(((bits & 0x7FFF) << 13) + ((127 - 15) << 23));
    const Bits magnitude = (Bits)choose((Bits)((bits & 0x7C00) == 0), subnormal, normal);
    const Bits is_special = (Bits)((bits & 0x7C00) == 0x7C00);
    return (Vec)(magnitude | (is_special & 0x7F800000) | (bits & 0x8000) << 16);
}

// Adding a power of two that is 13 binades larger rounds off the bits that f16 lacks.
static __attribute__((noinline, unused)) void vec_store_f16(void *to, Vec x) {
    const Vec size = (Vec)((Bits)x & 0x7FFFFFFF);
    const Vec least_normal = vec_splat(0x1p-14F);
    const Vec binade = choose((Bits)(size < least_normal), least_normal, size);
    const Vec pivot = (Vec)((Bits)binade & 0x7F800000) * 0x1p13F;
    const Bits steps = (Bits)(size + pivot) - (Bits)pivot; // of f16, from zero
    const Bits finite = steps + ((((Bits)binade >> 23) - (127 - 14)) << 10);
    const Bits special = 0x7C00 | (~(Bits)(size <= INFINITY) & 0x200);
    const Bits magnitude = (Bits)choose((Bits)(size < 65520), (Vec)finite, (Vec)special);
    const Halves halves = __builtin_convertvector(magnitude | ((Bits)x >> 16 & 0x8000), Halves);
    memcpy(to, &halves, sizeof halves);
}

TEMPLATE Vec vec_load_u8(const uint8_t *from) {
    return (Vec){from[0], from[1], from[2], from[3]};
}

#define FMA_ROUNDS_TWICE

TEMPLATE Vec vec_fma(Vec a, Vec b, Vec c) {
    return a * b + c;
}

TEMPLATE Vec vec_if_less(Vec a, Vec b, Vec yes, Vec no) {
    return choose((Bits)(a < b), yes, no);
}

TEMPLATE Vec vec_max(Vec a, Vec b) {
    return vec_if_less(b, a, a, b);
}

TEMPLATE Vec vec_min(Vec a, Vec b) {
    return vec_if_less(a, b, a, b);
}

TEMPLATE Vec vec_abs(Vec x) {
    return (Vec)((Bits)x & 0x7FFFFFFF);
}

TEMPLATE Vec vec_if_nan(Vec a, Vec yes, Vec no) {
    return choose((Bits)(vec_abs(a) <= INFINITY), no, yes);
}

TEMPLATE Vec vec_sqrt(Vec x) {
    return (Vec){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

#define ROUNDS_BY_ADDING

// Adding 1.5 * 2^23 leaves no bits for a fraction. Right for magnitudes below 2^22.
TEMPLATE Vec vec_round(Vec x) {
    return (x + 0x1.8p23F) - 0x1.8p23F;
}

TEMPLATE Vec power_of_two(Vec n) {
    return (Vec)((Bits)(n + (0x1.8p23F + 127)) << 23);
}

TEMPLATE Vec vec_ldexp(Vec x, Vec n) {
    const Vec half = vec_round(n * 0.5F);
    return x * power_of_two(half) * power_of_two(n - half);
}

TEMPLATE Vec vec_zip_low(Vec a, Vec b) {
    return (Vec){a[0], b[0], a[1], b[1]};
}

TEMPLATE Vec vec_zip_high(Vec a, Vec b) {
    return (Vec){a[2], b[2], a[3], b[3]};
}

TEMPLATE Vec vec_lookup(const float *table, Vec bits) {
    const Bits at = (Bits)bits & 15;
    return (Vec){table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
}

TEMPLATE Vec vec_count_bits(Vec bits) {
    const Bits pairs = (Bits)bits - ((Bits)bits >> 1 & 0x55555555);
    const Bits nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    return (Vec)((nibbles + (nibbles >> 4)) & 0x0F0F0F0F);
}

TEMPLATE Vec vec_wide_products(Vec bits, uint32_t factor) {
    typedef uint64_t Wide __attribute__((vector_size(16)));
    return (Vec)(((Wide)bits & UINT32_MAX) * factor);
}

TEMPLATE uint32_t vec_positive_lanes(Vec x) {
    const Bits lanes = (Bits)(x > 0) & (Bits){1, 2, 4, 8};
    return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}
