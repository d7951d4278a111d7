// Rounds rows to pairs of 16-bit integers, for paired_gemm.
#include "kernels/vector_math.h"

#include <string.h>

TEMPLATE void store_rounded(void *to, Vec x) {
    typedef int16_t Shorts __attribute__((vector_size(sizeof(Vec) / 2)));
    const Shorts whole =
        __builtin_convertvector(__builtin_convertvector(vec_round(x), VecInts), Shorts);
    memcpy(to, &whole, sizeof whole);
}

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

// Products in 16-bit integers, at twice the rate. A row of A or a column of B is scaled to a length
// at which no sum can overflow 32 bits, and two neighbours along k then take the place of one
// float. Returns what to multiply the integers by; NaN if the row is not finite. An odd row gains a
// zero.
float KERNEL(pair)(float *pairs, const float *row, int64_t count) {
    const Vec to_unit = 1 / largest_magnitude(row, count);
    const Vec scale =
        vec_min(vec_splat(INT16_MAX), pair_length(count) / scaled_length(row, count, to_unit)) *
        to_unit;
    char *to = (char *)pairs;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store_rounded(to + 2 * i, vec_load(row + i) * scale);
    if (i < count) {
        int16_t rest[LANES];
        store_rounded(rest, vec_load_n(row + i, count - i) * scale);
        memcpy(to + 2 * i, rest, (count - i + 1) / 2 * sizeof *pairs);
    }
    return 1 / scale[0];
}
