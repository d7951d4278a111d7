// Loads and stores for instruction sets with four lanes and no masks.
#pragma once

#include <string.h>

TEMPLATE Vec vec_load(const void *from) {
    Vec x;
    memcpy(&x, from, sizeof x);
    return x;
}

TEMPLATE void vec_store(void *to, Vec x) {
    memcpy(to, &x, sizeof x);
}

// Out of line, which keeps the rare case from bloating every kernel.
static __attribute__((noinline, unused)) Vec load_part(const void *from, int64_t n) {
    Vec x = {0};
    memcpy(&x, from, n * sizeof(float));
    return x;
}

static __attribute__((noinline, unused)) void store_part(void *to, Vec x, int64_t n) {
    memcpy(to, &x, n * sizeof(float));
}

TEMPLATE Vec vec_load_n(const void *from, int64_t n) {
    return __builtin_expect(n >= LANES, 1) ? vec_load(from) : load_part(from, n);
}

TEMPLATE void vec_store_n(void *to, Vec x, int64_t n) {
    if (__builtin_expect(n >= LANES, 1))
        vec_store(to, x);
    else
        store_part(to, x, n);
}

TEMPLATE Vec vec_gather(const float *from, const int32_t *offsets) {
    return (Vec){from[offsets[0]], from[offsets[1]], from[offsets[2]], from[offsets[3]]};
}
