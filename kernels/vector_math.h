// Transcendental functions on vectors. The polynomials are weighted minimax fits; the kernel tests
// hold each function to its error bound against libm. NaN gives NaN.
#pragma once

#include "kernels/simd.h"

#define POLYNOMIAL(x, ...)                                                                         \
    polynomial(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

static const float LOG2_E = 1.44269504F;

// The highest power comes first.
TEMPLATE Vec polynomial(Vec x, const float *coefficients, int count) {
    Vec sum = vec_splat(coefficients[0]);
    UNROLLED
    for (int i = 1; i < count; i++) {
        sum = vec_fma(sum, x, vec_splat(coefficients[i]));
    }
    return sum;
}

// 2^(whole + fraction), for a fraction within a half of zero.
TEMPLATE Vec exp2_parts(Vec whole, Vec fraction) {
    return vec_ldexp(POLYNOMIAL(fraction, 0.00132647355F, 0.00967151765F, 0.0555073395F,
                                0.240222424F, 0.693147004F, 1),
                     whole);
}

// For x from -252 to 254.
TEMPLATE Vec vec_exp2(Vec x) {
    const Vec whole = vec_round(x);
    return exp2_parts(whole, x - whole);
}

// Results below the normal range become zero, as subnormals slow some processors a hundredfold.
TEMPLATE Vec vec_exp(Vec x) {
    const Vec lowest = vec_splat(-87.3F);
    const Vec bounded = vec_clamp(x, lowest, vec_splat(89));
    const Vec whole = vec_round(bounded * LOG2_E);
    // ln 2 in two parts, of which the first multiplies exactly.
    const Vec rest = vec_fma(whole, vec_splat(2.12194440e-4F),
                             vec_fma(whole, vec_splat(-0.693359375F), bounded));
    return vec_if_less(x, lowest, vec_zero(), exp2_parts(whole, rest * LOG2_E));
}

// numerator / (1 + 2^exponent)
TEMPLATE Vec over_one_plus_exp2(Vec numerator, Vec exponent) {
    return numerator / (vec_exp2(vec_clamp(exponent, vec_splat(-100), vec_splat(129))) + 1);
}

TEMPLATE Vec vec_sigmoid(Vec x) {
    return over_one_plus_exp2(vec_splat(1), x * -LOG2_E);
}

TEMPLATE Vec vec_tanh(Vec x) {
    const Vec square = x * x;
    const Vec series =
        POLYNOMIAL(square, 0.0164586157F, -0.0526840724F, 0.133209407F, -0.333329588F);
    const Vec far = 1 - over_one_plus_exp2(vec_splat(2), x * (2 * LOG2_E));
    return vec_if_less(square, vec_splat(0.3F), vec_fma(x * square, series, x), far);
}

// x * Phi(x) = max(x, 0) - |x| * Phi(-|x|), and the logarithm of that tail is nearly a polynomial.
TEMPLATE Vec vec_gelu(Vec x) {
    const Vec distance = vec_min(vec_splat(6), vec_abs(x));
    const Vec log2_tail =
        POLYNOMIAL(distance, 6.46729814e-06F, -3.61834791e-05F, -0.000479467504F, 0.00747754984F,
                   -0.0527529381F, -0.459136248F, -1.15111172F, -1);
    return vec_fma(-distance, vec_exp2(log2_tail), vec_max(vec_zero(), x));
}

// x * (1 + tanh(u)) / 2 = x * sigmoid(2 * u)
TEMPLATE Vec vec_gelu_tanh(Vec x) {
    const float linear = -2 * 0.797884561F * LOG2_E;
    return over_one_plus_exp2(x, x * POLYNOMIAL(x * x, 0.044715F * linear, linear));
}

// tanh(ln(1 + e)) = n / (n + 2), with n = e * (e + 2)
TEMPLATE Vec vec_mish(Vec x) {
    const Vec e = vec_exp(vec_min(vec_splat(20), x));
    const Vec n = e * (e + 2);
    return x * (n / (n + 2));
}
