// The three transforms of F(4x4, 3x3), at the points 0, +A, -A, +B, -B and infinity.
//
// These A and B keep the rounding error several times lower than the usual 1 and 2. The Lagrange
// denominators, which belong to the weights, are applied to the output instead: weights are
// transformed at every use, so that they can stay as small as they are stored.
#pragma once

#include "kernels/simd.h"

static const float A = 0.625F;
static const float B = 1.5F;

TEMPLATE Vec plus_times(Vec base, float factor, Vec x) {
    return vec_fma(vec_splat(factor), x, base);
}
