// NEON on AArch64. See kernels/integer/simd.h.
#pragma once

#include "kernels/integer/simd/by_lane.h"

// The two products of a pair stay apart until the total is wanted.
typedef struct Dots {
    int32x4_t low, high;
} Dots;

enum { MOST_COLUMNS = 4 };

TEMPLATE Ints ints_min(Ints a, Ints b) {
    return (Ints)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

TEMPLATE Ints ints_max(Ints a, Ints b) {
    return (Ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

TEMPLATE Ints ints_load_int8(const void *from) {
    return (Ints)vmovl_s8(vld1_s8(from));
}

TEMPLATE Ints ints_load_int16(const void *from) {
    return (Ints)vmovl_s16(vld1_s16(from));
}

TEMPLATE void ints_store_int16(void *to, Ints x) {
    vst1_s16(to, vmovn_s32((int32x4_t)x));
}

TEMPLATE Dots dots_add(Dots dots, Ints a, Ints b) {
    return (Dots){vmlal_s16(dots.low, vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                  vmlal_high_s16(dots.high, (int16x8_t)a, (int16x8_t)b)};
}

TEMPLATE Ints dots_total(Dots dots) {
    return (Ints)vpaddq_s32(dots.low, dots.high);
}
