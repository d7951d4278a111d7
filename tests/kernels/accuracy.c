#include "tests/kernels/accuracy.h"

#include "core/small_float.h"
#include "tests/support/checks.h"

#include <math.h>
#include <string.h>

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double swish(double x) {
    return x * sigmoid(x);
}

static double gelu(double x) {
    return x * erfc(-x / sqrt(2)) / 2;
}

static double gelu_tanh(double x) {
    return x * sigmoid(2 * sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
}

static double softplus(double x) {
    return x > 40 ? x : log1p(exp(x));
}

static double mish(double x) {
    return x * tanh(softplus(x));
}

static double elu(double x) {
    return x < 0 ? expm1(x) : x;
}

// The error may be `relative` times the exact value, or `absolute`.
static const struct {
    Activation activation;
    const char *name;
    double (*exact)(double);
    double relative, absolute;
} FUNCTIONS[] = {
    {{ACTIVATION_EXP}, "exp", exp, 4e-7, 2e-38},
    {{ACTIVATION_TANH}, "tanh", tanh, 5e-7, 0},
    {{ACTIVATION_SIGMOID}, "sigmoid", sigmoid, 5e-7, 1e-8},
    {{ACTIVATION_SWISH, 1}, "swish", swish, 5e-7, 5e-8},
    {{ACTIVATION_GELU}, "gelu", gelu, 5e-7, 2e-7},
    {{ACTIVATION_GELU_TANH}, "gelu in tanh form", gelu_tanh, 5e-7, 1e-7},
    {{ACTIVATION_MISH}, "mish", mish, 8e-7, 1e-30},
    {{ACTIVATION_ELU, 1}, "elu", elu, 0, 3e-7},
    {{ACTIVATION_LOG}, "log", log, 3e-7, 0},
    {{ACTIVATION_ERF}, "erf", erf, 3e-7, 2e-45},
    {{ACTIVATION_SOFTPLUS}, "softplus", softplus, 6e-7, 2e-38},
    {{ACTIVATION_SINE, 0}, "sin", sin, 3e-7, 0},
    {{ACTIVATION_SINE, 0.5F}, "cos", cos, 3e-7, 0},
    {{ACTIVATION_FLOOR}, "floor", floor},
    {{ACTIVATION_CEILING}, "ceil", ceil},
    {{ACTIVATION_ROUND}, "rint", rint},
    {{ACTIVATION_ROUND_AWAY}, "round", round},
};

enum { STEPS = 1 << 14 };

static void check_function(const Kernels *kernels, int index, const float *inputs, int count) {
    float outputs[STEPS];
    kernels->activate(&FUNCTIONS[index].activation, (Target){outputs}, (Source){inputs},
                      (Extent){1, count});
    for (int i = 0; i < count; i++) {
        const double exact = FUNCTIONS[index].exact(inputs[i]);
        const double bound =
            fmax(FUNCTIONS[index].relative * fabs(exact), FUNCTIONS[index].absolute);
        const bool is_right = isnan(exact)
                                  ? isnan(outputs[i])
                                  : outputs[i] == (float)exact || fabs(outputs[i] - exact) <= bound;
        if (!is_right)
            FAIL("%s(%.9g) is %.9g, not %.9g", FUNCTIONS[index].name, inputs[i], outputs[i], exact);
    }
}

void check_activation_accuracy(const Kernels *kernels) {
    static const float SPECIAL[] = {0,   1e-30F, -1e-30F,     1e30F, -1e30F,     INFINITY,
                                    NAN, 1e-41F, 0.49999997F, -2.5F, 4194304.5F, 8388609};
    static const float RANGES[] = {1e-3F, 1, 8, 120, 3e4F};
    float inputs[STEPS];
    for (int index = 0; index < COUNT_OF(FUNCTIONS); index++) {
        check_function(kernels, index, SPECIAL, COUNT_OF(SPECIAL));
        for (int range = 0; range < COUNT_OF(RANGES); range++) {
            for (int i = 0; i < STEPS; i++)
                inputs[i] = RANGES[range] * ((float)(2 * i) / (STEPS - 1) - 1);
            check_function(kernels, index, inputs, STEPS);
        }
    }
}

// Each f16 and each point halfway to the next, which rounds to the even one.
static void check_rounding(const Kernels *kernels, uint16_t half) {
    const float value = f16_to_float(half);
    const float next = (half & 0x7FFF) == 0x7BFF ? copysignf(65536, value) : f16_to_float(half + 1);
    const float middle = (value + next) / 2;
    const float floats[] = {value, nextafterf(middle, value), middle, nextafterf(middle, next)};
    uint16_t halves[COUNT_OF(floats)];
    kernels->convert(halves, NUMBER_F16, floats, NUMBER_F32, COUNT_OF(floats));
    CHECK(halves[0] == half && halves[1] == half && halves[2] == half + half % 2 &&
          halves[3] == half + 1);
}

void check_special_values(const Kernels *kernels) {
    const float floats[] = {NAN, INFINITY, -INFINITY, 0x1p31F, -0.9F, 0x1p63F};
    int32_t ints[COUNT_OF(floats)];
    int64_t longs[COUNT_OF(floats)];
    kernels->convert(ints, NUMBER_I32, floats, NUMBER_F32, COUNT_OF(floats));
    kernels->convert(longs, NUMBER_I64, floats, NUMBER_F32, COUNT_OF(floats));
    CHECK(
        !memcmp(ints, (int32_t[]){0, INT32_MAX, INT32_MIN, INT32_MAX, 0, INT32_MAX}, sizeof ints));
    CHECK(!memcmp(longs, (int64_t[]){0, INT64_MAX, INT64_MIN, 1LL << 31, 0, INT64_MAX},
                  sizeof longs));

    const float pairs[][2] = {{1, 0.1F},     {-6, 3},          {1e30F, 7},     {3, INFINITY},
                              {1, 0},        {2e7F, 0.3F},     {0.9F, 0.3F},   {-1e6F, 0.3F},
                              {5, 3},        {1e-30F, -3e38F}, {3e38F, 2e38F}, {1e-40F, 3e-42F},
                              {INFINITY, 2}, {0, 0},           {NAN, INFINITY}};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        float rest;
        kernels->binary(BINARY_MOD, (Target){&rest}, (Source){&pairs[i][0], 0, true},
                        (Source){&pairs[i][1], 0, true}, (Extent){1, 1});
        const float exact = fmodf(pairs[i][0], pairs[i][1]);
        CHECK(isnan(exact) ? isnan(rest) : rest == exact);
    }
}

void check_every_half(const Kernels *kernels) {
    enum { RUN = 64 };
    for (int first = 0; first < 1 << 16; first += RUN) {
        uint16_t halves[RUN];
        uint16_t moved[RUN];
        float floats[RUN];
        for (int i = 0; i < RUN; i++)
            halves[i] = (uint16_t)(first + i);
        kernels->widen(floats, halves, RUN);
        kernels->transpose_halves(moved, 1, halves, RUN, (Extent){1, RUN});
        for (int i = 0; i < RUN; i++) {
            const double exact = small_float_decode(OVR_F16, halves[i]);
            if (isfinite(exact))
                check_rounding(kernels, halves[i]);
            CHECK(isnan(exact) ? isnan(floats[i]) && isnan(f16_to_float(moved[i]))
                               : floats[i] == exact && moved[i] == halves[i]);
        }
    }
}
