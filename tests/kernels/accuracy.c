#include "tests/kernels/accuracy.h"

#include "core/small_float.h"
#include "tests/support/checks.h"

#include <math.h>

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

static double mish(double x) {
    return x * tanh(x > 40 ? x : log1p(exp(x)));
}

static double elu(double x) {
    return x < 0 ? expm1(x) : x;
}

// The error may be `relative` times the exact value, or `absolute`.
static const struct {
    ActivationKind kind;
    const char *name;
    double (*exact)(double);
    double relative, absolute;
} FUNCTIONS[] = {
    {ACTIVATION_EXP, "exp", exp, 4e-7, 2e-38},
    {ACTIVATION_TANH, "tanh", tanh, 5e-7, 0},
    {ACTIVATION_SIGMOID, "sigmoid", sigmoid, 5e-7, 1e-8},
    {ACTIVATION_SWISH, "swish", swish, 5e-7, 5e-8},
    {ACTIVATION_GELU, "gelu", gelu, 5e-7, 2e-7},
    {ACTIVATION_GELU_TANH, "gelu in tanh form", gelu_tanh, 5e-7, 1e-7},
    {ACTIVATION_MISH, "mish", mish, 8e-7, 1e-30},
    {ACTIVATION_ELU, "elu", elu, 0, 3e-7},
};

enum { STEPS = 1 << 14 };

static void check_function(const Kernels *kernels, int index, const float *inputs, int count) {
    float outputs[STEPS];
    kernels->activate(&(Activation){FUNCTIONS[index].kind, 1}, (Target){outputs}, (Source){inputs},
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
    static const float SPECIAL[] = {0, 1e-30F, -1e-30F, 1e30F, -1e30F, INFINITY, NAN};
    static const float RANGES[] = {1e-3F, 1, 8, 120};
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
            CHECK(isnan(exact) ? isnan(floats[i]) && isnan(f16_to_float(moved[i]))
                               : floats[i] == exact && moved[i] == halves[i]);
        }
    }
}
