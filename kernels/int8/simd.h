// What the kernels for codes add to kernels/simd.h. Here a Vec may also be bits: bytes, or 32-bit
// sums. INT8_HEADER defines the constants PAIR_LIMIT and CODE_OFFSET, and these functions:
//
//     vec_add_quads(codes, weights, sums)   adds the four products in each lane to its sum
//     vec_fused(a, b, c)                    a * b + c, rounded once
//     vec_widen_codes(from, n)              the first n codes as floats, or LANES if n is more
//     vec_pack_codes(x)                     rounds and saturates four vectors, whose codes end
//                                           up in the order of depthwise_place. NaN gives 0.
//     vec_order_codes(codes)                turns that into the vectors' own order
//     vec_order_sums(sums)                  the same for four vectors of sums, in place
//     vec_store_codes(to, codes, n, most)   the first n bytes; n is at most the constant `most`
//     vec_max_codes, vec_min_codes
//     vec_zip_bytes, vec_zip_pairs (a, b, is_high)    interleave within each 16 bytes
#pragma once

#include "kernels/int8/kernels.h"
#include "kernels/simd.h"

#include <string.h>

enum { VECTOR_CODES = QUAD * LANES };

#include INT8_HEADER

// The prefix keeps these apart from the float kernels of the same names.
#define INT8_DECLARATION(result, name, parameters)                                                 \
    KERNEL_DECLARATION(result, int8_##name, parameters)
FOR_EACH_INT8_KERNEL(INT8_DECLARATION)

TEMPLATE Vec vec_splat_word(int32_t word) {
    return (Vec)((VecInts){0} + word);
}

TEMPLATE Vec vec_splat_code(float code) {
    return vec_splat_word((int32_t)((uint32_t)code * 0x01010101U));
}

TEMPLATE Vec vec_widen_sums(Vec sums) {
    return __builtin_convertvector((VecInts)sums, Vec);
}

// A Rescaling's constants for up to four vectors of columns.
typedef struct Requantizer {
    Vec scale[QUAD], shift[QUAD];
    Vec low, high; // codes
} Requantizer;

TEMPLATE Vec load_factors(const Rescaling *how, const float *factors, int64_t column,
                          int64_t count) {
    return how->repeats ? vec_splat(*factors) : vec_load_n(factors + column, count);
}

// In the order of depthwise_place. Vectors past the given number are left out.
TEMPLATE Vec requantize(const Requantizer *how, const Vec *sums, int vectors) {
    Vec x[QUAD];
    UNROLLED
    for (int v = 0; v < QUAD; v++)
        x[v] = v < vectors ? vec_fused(vec_widen_sums(sums[v]), how->scale[v], how->shift[v])
                           : x[v % 2 % vectors];
    return vec_min_codes(vec_max_codes(vec_pack_codes(x), how->low), how->high);
}
