// The compiler's generic vectors, for any processor. See kernels/integer/simd.h.
#pragma once

#include "kernels/integer/simd/by_lane.h"

typedef Ints Dots;

enum { MOST_COLUMNS = 4 };

TEMPLATE Ints ints_min(Ints a, Ints b) {
    return ints_choose(a < b, a, b);
}

TEMPLATE Ints ints_max(Ints a, Ints b) {
    return ints_choose(a < b, b, a);
}

TEMPLATE Ints ints_load_int8(const void *from) {
    int16_t pairs[2 * LANES];
    for (int i = 0; i < 2 * LANES; i++)
        pairs[i] = (int16_t)((const int8_t *)from)[i];
    return ints_load(pairs);
}

TEMPLATE Ints ints_load_int16(const void *from) {
    const int16_t *x = from;
    return (Ints){x[0], x[1], x[2], x[3]};
}

TEMPLATE void ints_store_int16(void *to, Ints x) {
    for (int lane = 0; lane < LANES; lane++)
        ((int16_t *)to)[lane] = (int16_t)x[lane];
}

TEMPLATE Dots dots_add(Dots dots, Ints a, Ints b) {
    const Ints low = (ints_shift_left(a, 16) >> 16) * (ints_shift_left(b, 16) >> 16);
    return ints_wrapping_add(dots, ints_wrapping_add(low, (a >> 16) * (b >> 16)));
}

TEMPLATE Ints dots_total(Dots dots) {
    return dots;
}
