// Rounds rows to pairs of 16-bit integers, for paired_gemm.
#include "kernels/simd.h"

#include <string.h>

#ifdef HAS_PAIRS

static Vec largest_magnitude(const float *row, int64_t count) {
    Vec largest[] = {vec_splat(1e-30F), vec_splat(1e-30F)}; // so that it has a reciprocal
    int64_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        largest[0] = vec_max(vec_abs(vec_load(row + i)), largest[0]);
        largest[1] = vec_max(vec_abs(vec_load(row + i + LANES)), largest[1]);
    }
    for (; i < count; i += LANES)
        largest[0] = vec_max(vec_abs(vec_load_n(row + i, count - i)), largest[0]);
    return vec_reduce_lanes(REDUCE_MAXIMUM, vec_max(largest[0], largest[1]));
}

static Vec scaled_length(const float *row, int64_t count, Vec scale) {
    Vec sums[] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    int64_t i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        UNROLLED
        for (int v = 0; v < 4; v++) {
            const Vec x = vec_load(row + i + v * LANES) * scale;
            sums[v] = vec_fma(x, x, sums[v]);
        }
    }
    for (; i < count; i += LANES) {
        const Vec x = vec_load_n(row + i, count - i) * scale;
        sums[0] = vec_fma(x, x, sums[0]);
    }
    return vec_sqrt(vec_reduce_lanes(REDUCE_SUM, (sums[0] + sums[1]) + (sums[2] + sums[3])));
}

float KERNEL(pair)(float *pairs, const float *row, int64_t count) {
    const Vec to_unit = 1 / largest_magnitude(row, count);
    const Vec scale =
        vec_min(vec_splat(INT16_MAX), pair_length(count) / scaled_length(row, count, to_unit)) *
        to_unit;
    char *to = (char *)pairs;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store_i16(to + 2 * i, vec_load(row + i) * scale);
    if (i < count) {
        int16_t rest[LANES];
        vec_store_i16(rest, vec_load_n(row + i, count - i) * scale);
        memcpy(to + 2 * i, rest, (count - i + 1) / 2 * sizeof *pairs);
    }
    return 1 / scale[0];
}

#endif
