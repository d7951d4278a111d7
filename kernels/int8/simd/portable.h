// The compiler's generic vectors, for any little-endian processor. See kernels/int8/simd.h.
#pragma once

#include "kernels/int8/simd/unmasked.h"

typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef int16_t Pairs __attribute__((vector_size(16)));
typedef uint16_t UnsignedPairs __attribute__((vector_size(16)));

enum { PAIR_LIMIT = 128, CODE_OFFSET = 0 };

TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    const Pairs even = (Pairs)((UnsignedPairs)weights << 8) >> 8;
    const Pairs pairs = (Pairs)((UnsignedPairs)codes & 0xFF) * even +
                        (Pairs)((UnsignedPairs)codes >> 8) * ((Pairs)weights >> 8);
    return (Vec)((Bits)sums +
                 (Bits)(((VecInts)((Bits)pairs << 16) >> 16) + ((VecInts)pairs >> 16)));
}

static __attribute__((noinline, unused)) Vec vec_fused(Vec a, Vec b, Vec c) {
    for (int i = 0; i < LANES; i++)
        c[i] = fmaf(a[i], b[i], c[i]);
    return c;
}

TEMPLATE Vec vec_widen_codes(const void *from, int64_t n) {
    const uint32_t codes = (uint32_t)load_few_codes(from, n);
    const Bits spread = {codes, codes >> 8, codes >> 16, codes >> 24};
    return __builtin_convertvector((VecInts)(spread & 0xFF), Vec);
}

static __attribute__((noinline, unused)) Vec vec_pack_codes(const Vec *x) {
    Bytes codes;
    for (int v = 0; v < QUAD; v++) {
        const Vec whole = vec_round(vec_min(vec_max(x[v], vec_splat(0)), vec_splat(UINT8_MAX)));
        for (int i = 0; i < LANES; i++)
            codes[v * LANES + i] = (uint8_t)whole[i];
    }
    return (Vec)codes;
}

TEMPLATE Vec vec_order_codes(Vec codes) {
    return codes;
}

TEMPLATE void vec_order_sums(const Vec *sums) {
    (void)sums;
}

TEMPLATE Vec vec_max_codes(Vec a, Vec b) {
    return choose((Bits)((Bytes)a > (Bytes)b), a, b);
}

TEMPLATE Vec vec_min_codes(Vec a, Vec b) {
    return choose((Bits)((Bytes)a < (Bytes)b), a, b);
}

TEMPLATE Vec vec_zip_bytes(Vec a, Vec b, bool is_high) {
    Bytes zipped = {0};
    UNROLLED
    for (int i = 0; i < 16; i++)
        zipped[i] = ((Bytes)(i % 2 ? b : a))[8 * is_high + i / 2];
    return (Vec)zipped;
}

TEMPLATE Vec vec_zip_pairs(Vec a, Vec b, bool is_high) {
    Pairs zipped = {0};
    UNROLLED
    for (int i = 0; i < 8; i++)
        zipped[i] = ((Pairs)(i % 2 ? b : a))[4 * is_high + i / 2];
    return (Vec)zipped;
}
