// Comparing a box with many, for suppression.
#include "kernels/simd.h"

enum { LEFT, TOP, RIGHT, BOTTOM, AREA, MEASURES };
enum { SET = 32 };

TEMPLATE Vec shared_length(const Vec *own, const float *others, int start, int end) {
    return vec_min(own[end], vec_load(others + end * SET)) -
           vec_max(own[start], vec_load(others + start * SET));
}

// A set has a row of 32 for each of the five measures. Moves `*set` on to the first with boxes
// whose shared area, times `gain`, may reach the sum of the two areas. Returns a bit for each, or
// 0.
uint32_t KERNEL(find_rivals)(const float *outline, float gain, const float *sets, int *set,
                             int set_count) {
    Vec own[MEASURES];
    UNROLLED
    for (int i = 0; i < MEASURES; i++)
        own[i] = vec_splat(outline[i]);
    for (int64_t at = *set; at < set_count; at++) {
        uint32_t harmless = 0;
        UNROLLED
        for (int i = 0; i < SET; i += LANES) {
            const float *others = sets + at * MEASURES * SET + i;
            const Vec shared = vec_max(vec_zero(), shared_length(own, others, LEFT, RIGHT)) *
                               shared_length(own, others, TOP, BOTTOM);
            const Vec areas = own[AREA] + vec_load(others + AREA * SET);
            harmless |= vec_positive_lanes(vec_fma(shared, vec_splat(-gain), areas)) << i;
        }
        if (~harmless) {
            *set = (int)at;
            return ~harmless;
        }
    }
    return 0;
}
