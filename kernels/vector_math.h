// Transcendental functions on vectors. The polynomials are weighted minimax fits; the kernel tests
// hold each function to its error bound against libm. NaN gives NaN.
#pragma once

#include "kernels/simd.h"

#include <math.h>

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

TEMPLATE Vec vec_with_sign(Vec magnitude, Vec sign) {
    return (Vec)((VecInts)vec_abs(magnitude) | ((VecInts)sign & INT32_MIN));
}

TEMPLATE Vec vec_one_if(VecInts condition) {
    return (Vec)(condition & (VecInts)vec_splat(1));
}

// Right at any magnitude, which vec_round need not be.
TEMPLATE Vec vec_nearest(Vec x) {
#ifdef ROUNDS_BY_ADDING
    const Vec whole = vec_splat(0x1p23F); // from here on, floats have no fraction
    return vec_if_less(vec_abs(x), whole, vec_with_sign(vec_abs(x) + whole - whole, x), x);
#else
    return vec_round(x);
#endif
}

TEMPLATE Vec vec_floor(Vec x) {
    return vec_nearest(x) - vec_one_if(x < vec_nearest(x));
}

// ln(1 + x) = 2 * atanh(s) with s = x / (2 + x), whose series serves for x from -0.5 to 1.
TEMPLATE Vec log_of_one_plus(Vec x) {
    const Vec twice = x / vec_fma(x, vec_splat(0.5F), vec_splat(1));
    const Vec square = twice * twice * 0.25F;
    const Vec series = POLYNOMIAL(square, 1.0F / 13, 1.0F / 11, 1.0F / 9, 1.0F / 7, 0.2F, 1.0F / 3);
    return vec_fma(twice * square, series, twice);
}

TEMPLATE Vec vec_log(Vec x) {
    const Vec shift = vec_if_less(x, vec_splat(0x1p-100F), vec_splat(24), vec_zero());
    const VecInts bits = (VecInts)vec_if_less(vec_zero(), shift, vec_abs(x) * 0x1p24F, x);
    const VecInts exponent = (bits - (VecInts)vec_splat(0.707106781F)) >> 23;
    const Vec mantissa = (Vec)(bits - exponent * (1 << 23));
    const Vec result = vec_fma(__builtin_convertvector(exponent, Vec) - shift,
                               vec_splat(0.693147181F), log_of_one_plus(mantissa - 1));
    const Vec pole = vec_if_less(x, vec_zero(), vec_splat(NAN), vec_splat(-INFINITY));
    return vec_if_less(x, vec_splat(INFINITY), vec_if_less(vec_zero(), x, result, pole), x);
}

TEMPLATE Vec vec_softplus(Vec x) {
    return vec_max(vec_zero(), x) + log_of_one_plus(vec_exp(-vec_abs(x)));
}

TEMPLATE Vec vec_erf(Vec x) {
    const Vec near = x * POLYNOMIAL(x * x, -0.000611128868F, 0.00501622772F, -0.0267819557F,
                                    0.112822302F, -0.376125336F, 1.12837911F);
    const Vec distance = vec_min(vec_splat(4), vec_abs(x));
    const Vec log2_tail = POLYNOMIAL(distance, 0.000207687073F, -0.00365901203F, 0.0292028133F,
                                     -0.14416337F, -0.925612092F, -1.6232754F, -0.00111726171F);
    return vec_if_less(distance, vec_splat(0.9F), near, vec_with_sign(1 - vec_exp2(log2_tail), x));
}

// sin(x + phase * pi), for a phase of 0 or a half and x within SINE_RANGE of zero.
enum { SINE_RANGE = 1 << 14 };
TEMPLATE Vec vec_sine(Vec x, Vec phase) {
    const Vec half_turns = vec_round(vec_fma(x, vec_splat(0.318309886F), phase));
    const Vec back = phase - half_turns;
    // Pi in four parts, of which the first three multiply exactly.
    Vec rest = vec_fma(back, vec_splat(0x1.92p+1F), x);
    rest = vec_fma(back, vec_splat(0x1.fb8p-11F), rest);
    rest = vec_fma(back, vec_splat(-0x1.5ep-22F), rest);
    rest = vec_fma(back, vec_splat(1.21541888e-10F), rest);
    rest = (Vec)((VecInts)rest ^ (-((VecInts)(half_turns + 0x1.8p23F) & 1) & INT32_MIN));
    const Vec square = rest * rest;
    const Vec series =
        POLYNOMIAL(square, 2.60845195e-06F, -0.000198109366F, 0.00833308604F, -0.166666597F);
    return vec_fma(rest * square, series, rest);
}

// Each lane gets two 16-bit integers. Adding 1.5 * 2^23 rounds, and leaves one in the low bits.
TEMPLATE Vec vec_pair_up(Vec first, Vec second, Vec factor) {
    const Vec rounder = vec_splat(0x1.8p23F);
    return (Vec)(((Words)vec_fma(first, factor, rounder) & 0xFFFF) |
                 (Words)vec_fma(second, factor, rounder) << 16);
}
