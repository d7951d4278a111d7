// The vocabulary that kernels are written in. The build compiles each file of kernels/isa once for
// each instruction set, with ISA set to its name and ISA_HEADER to its header in kernels/simd.
//
// That header defines Vec, on which + - * / work, the constants LANES, PANEL_VECTORS and
// ACCUMULATORS, and these functions:
//
//     vec_splat, vec_load, vec_store
//     vec_load_n, vec_store_n          the first n lanes, or all if n is more; the rest load as 0
//     vec_load_f16, vec_store_f16, vec_load_u8
//     vec_gather(from, offsets)        a float from each of LANES offsets
//     vec_fma(a, b, c)                 a * b + c
//     vec_max(a, b), vec_min(a, b)     NaN if b is
//     vec_if_less(a, b, yes, no)       `no` if either is NaN
//     vec_if_nan(a, yes, no)
//     vec_abs, vec_sqrt, vec_round
//     vec_ldexp(x, n)                  x * 2^n, for a whole n from -252 to 254
//     vec_zip_low, vec_zip_high        interleave the low or the high halves of two vectors
//     vec_lookup(table, bits)          the one of 16 floats that each lane's low four bits pick
//     vec_count_bits(bits)             the number of ones in each byte
//     vec_wide_products(bits, factor)  in each 64 bits, the product of their low 32 and the factor
//     vec_positive_lanes(x)            an integer with a bit for each lane that is above zero
//
// Where 16-bit products are faster than floats, it also defines HAS_PAIRS and these, for which a
// Vec is only bits:
//
//     vec_add_pairs(a, b, sums)        adds the two products in each lane to its 32-bit sum
//     vec_from_sums(sums)
//     vec_to_pairs(low, high, factor)  rounds the floats of both, times the factor, in order
//
// Where vectors are so wide that products often leave half of one empty, it defines HAS_FOLDS and
// vec_swap_halves. AVX-512 also defines VECTOR_REGISTERS and vec_thirds, for kernels/crossed.h.
#pragma once

#include "kernels/kernels.h"

#include <string.h>

// Constant arguments turn such a function into a specialised one.
#define TEMPLATE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")

#include ISA_HEADER

// A vector's bits.
typedef uint32_t Words __attribute__((vector_size(sizeof(Vec))));
// The same with signs, and the result of comparing two vectors: -1 where true.
typedef int32_t VecInts __attribute__((vector_size(sizeof(Vec))));

#define PASTE_(a, b) a##_##b
#define PASTE(a, b) PASTE_(a, b)
#define KERNEL(name) PASTE(name, ISA)

FOR_EACH_FLOAT_KERNEL(KERNEL_DECLARATION)

enum { PANEL_WIDTH = PANEL_VECTORS * LANES, FEW_TILES = ACCUMULATORS / WINOGRAD_INPUT };

enum { LINE_BYTES = 64, LINE_FLOATS = 16 };

// Stores wait in line for cache lines that another core holds; prefetches fetch them side by side.
TEMPLATE void prefetch_for_writing(const float *start, int64_t count) {
    for (int64_t i = 0; i < count; i += LINE_FLOATS)
        __builtin_prefetch(start + i, 1);
}

static inline int vectors_for(int64_t columns) {
    return (int)((columns + LANES - 1) / LANES);
}

TEMPLATE Vec vec_zero(void) {
    return vec_splat(0);
}

// Keeps a loaded vector in a register. On x86 the compiler would load it again for each use.
TEMPLATE Vec vec_held(Vec x) {
#if defined(__AVX2__)
    __asm__("" : "+v"(x));
#endif
    return x;
}

// NaN if either is.
TEMPLATE Vec vec_max_nan(Vec a, Vec b) {
    return vec_if_nan(a, a, vec_max(a, b));
}

TEMPLATE Vec vec_min_nan(Vec a, Vec b) {
    return vec_if_nan(a, a, vec_min(a, b));
}

TEMPLATE Vec vec_clamp(Vec x, Vec low, Vec high) {
    return vec_min(high, vec_max(low, x));
}

TEMPLATE Vec vec_lane_numbers(void) {
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vec_load(numbers);
}

// The first n lanes of one vector, and the others of another.
TEMPLATE Vec vec_first_lanes(int64_t n, Vec first, Vec rest) {
    return vec_if_less(vec_lane_numbers(), vec_splat((float)n), first, rest);
}

// Like vec_load_n, with `rest` in the other lanes.
TEMPLATE Vec vec_load_or(const float *from, int64_t n, Vec rest) {
    return vec_first_lanes(n, vec_load_n(from, n), rest);
}

TEMPLATE Vec vec_load_panel(const void *data, int64_t index, bool is_half) {
    return is_half ? vec_load_f16((const char *)data + 2 * index)
                   : vec_load((const char *)data + 4 * index);
}

TEMPLATE Vec vec_load_some(const void *from, int64_t index, int64_t count, bool is_half) {
    if (!is_half)
        return vec_load_n((const char *)from + 4 * index, count);
    if (count >= LANES)
        return vec_load_panel(from, index, true);
    uint16_t halves[LANES] = {0};
    memcpy(halves, (const char *)from + 2 * index, 2 * count);
    return vec_load_f16(halves);
}

// A longer row is summed in pieces of this size, which are added in double. An f32 sum that has
// grown far beyond its terms rounds them all the same way.
enum { LONGEST_SUM = 4096 };

TEMPLATE Vec vec_reduce(ReduceKind kind, Vec a, Vec b) {
    return kind == REDUCE_SUM       ? a + b
           : kind == REDUCE_MAXIMUM ? vec_max_nan(a, b)
                                    : vec_min_nan(a, b);
}

// The reduction of all lanes, in every lane.
TEMPLATE Vec vec_reduce_lanes(ReduceKind kind, Vec x) {
    UNROLLED
    for (int width = LANES; width > 1; width /= 2) {
        x = vec_reduce(kind, vec_zip_low(x, x), vec_zip_high(x, x));
    }
    return x;
}

// Lane i of the result is the reduction of the lanes of vector i. The vectors are overwritten.
TEMPLATE Vec vec_reduce_each(ReduceKind kind, Vec *vectors) {
    UNROLLED
    for (int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            const Vec a = vectors[i];
            const Vec b = vectors[i + count];
            vectors[i] = vec_reduce(kind, vec_zip_low(a, b), vec_zip_high(a, b));
        }
    }
    return vectors[0];
}

// The same for the first `count` vectors in memory, and zeros after them.
TEMPLATE Vec vec_reduce_stored(ReduceKind kind, Vec *vectors, int64_t count) {
    for (int64_t i = count; i < LANES; i++)
        vectors[i] = vec_zero();
    Vec held[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        held[i] = vectors[i];
    return vec_reduce_each(kind, held);
}
