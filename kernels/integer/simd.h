// The vocabulary of the integer kernels, on top of that of kernels/simd.h. INTEGER_HEADER names the
// instruction set's header, which defines the type Dots, the constant MOST_COLUMNS, and:
//
//     ints_min, ints_max
//     ints_load_int8                       2 * LANES int8, as a pair of int16 in each lane
//     ints_load_int16, ints_store_int16    LANES int16; what is stored must fit
//     ints_look_up(table, size, indices)   may read the table up to a multiple of 2 * LANES
//     dots_add(dots, a, b)                 adds the dot product of each lane's pairs of int16
//     dots_total                           modulo 2^32; zeroed Dots hold 0
#pragma once

#include "kernels/integer/kernels.h"
#include "kernels/simd.h"

#include <string.h>

// A comparison gives -1 in the lanes where it holds, and 0 elsewhere.
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));

TEMPLATE Ints ints_splat(int32_t x) {
    return (Ints){0} + x;
}

TEMPLATE Ints ints_load(const void *from) {
    Ints x;
    memcpy(&x, from, sizeof x);
    return x;
}

TEMPLATE void ints_store(void *to, Ints x) {
    memcpy(to, &x, sizeof x);
}

TEMPLATE Ints ints_choose(Ints mask, Ints yes, Ints no) {
    return (mask & yes) | (~mask & no);
}

TEMPLATE Ints ints_wrapping_add(Ints a, Ints b) {
    return (Ints)((Words)a + (Words)b);
}

TEMPLATE Ints ints_shift_left(Ints x, int bits) {
    return (Ints)((Words)x << bits);
}

#include INTEGER_HEADER

FOR_EACH_INTEGER_KERNEL(KERNEL_DECLARATION)

enum { ROW_VECTORS = 2, PANEL_ROWS = ROW_VECTORS * LANES };

TEMPLATE Ints ints_clamp(Ints x, int32_t low, int32_t high) {
    return ints_min(ints_max(x, ints_splat(low)), ints_splat(high));
}

// INT32_MIN where `sign` is negative, and INT32_MAX elsewhere.
TEMPLATE Ints ints_extreme(Ints sign) {
    return (sign >> 31) ^ INT32_MAX;
}

TEMPLATE int64_t ints_sum(Ints x) {
    int32_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += x[lane];
    return sum;
}
