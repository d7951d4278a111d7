// Activations and arithmetic on blocks of rows.
#include "kernels/vector_math.h"

TEMPLATE Vec hsigmoid(Vec x) {
    return vec_clamp(vec_fma(x, vec_splat(1.0F / 6), vec_splat(0.5F)), vec_zero(), vec_splat(1));
}

TEMPLATE Vec activation(ActivationKind kind, Vec x, Vec alpha, Vec beta) {
    switch (kind) {
    case ACTIVATION_NONE: break;
    case ACTIVATION_CLAMP: return vec_clamp(x, alpha, beta);
    case ACTIVATION_LEAKY: return vec_if_less(x, vec_zero(), x * alpha, x);
    case ACTIVATION_ELU: return vec_if_less(x, vec_zero(), alpha * (vec_exp(x) - 1), x);
    case ACTIVATION_SWISH: return over_one_plus_exp2(x, x * (alpha * -LOG2_E));
    case ACTIVATION_HSIGMOID: return hsigmoid(x);
    case ACTIVATION_HSWISH: return x * hsigmoid(x);
    case ACTIVATION_SIGMOID: return vec_sigmoid(x);
    case ACTIVATION_TANH: return vec_tanh(x);
    case ACTIVATION_GELU: return vec_gelu(x);
    case ACTIVATION_GELU_TANH: return vec_gelu_tanh(x);
    case ACTIVATION_MISH: return vec_mish(x);
    case ACTIVATION_EXP: return vec_exp(x);
    case ACTIVATION_SQRT: return vec_sqrt(x);
    case ACTIVATION_ABS: return vec_abs(x);
    case ACTIVATION_NEGATE: return -x;
    case ACTIVATION_SQUARE: return x * x;
    }
    return x;
}

TEMPLATE void activate_rows(ActivationKind kind, Vec alpha, Vec beta, Target to, Source from,
                            Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        const float *in = from.data + row * from.row_step;
        float *out = to.data + row * to.row_step;
        int64_t i = 0;
        for (; i + LANES <= extent.columns; i += LANES)
            vec_store(out + i, activation(kind, vec_load(in + i), alpha, beta));
        const int64_t rest = extent.columns - i;
        if (rest)
            vec_store_n(out + i, activation(kind, vec_load_n(in + i, rest), alpha, beta), rest);
    }
}

// The unrolled comparisons give each kind a loop of its own.
void KERNEL(activate)(const Activation *how, Target to, Source from, Extent extent) {
    const ActivationKind wanted = how->kind;
    const Vec alpha = vec_splat(how->alpha);
    const Vec beta = vec_splat(how->beta);
    UNROLLED
    for (int kind = ACTIVATION_NONE; kind <= ACTIVATION_SQUARE; kind++) {
        if (kind == (int)wanted)
            activate_rows(kind, alpha, beta, to, from, extent);
    }
}

TEMPLATE Vec combine(BinaryKind kind, Vec a, Vec b) {
    switch (kind) {
    case BINARY_ADD: return a + b;
    case BINARY_SUBTRACT: return a - b;
    case BINARY_MULTIPLY: return a * b;
    case BINARY_DIVIDE: return a / b;
    case BINARY_MAXIMUM: return vec_max_nan(a, b);
    case BINARY_MINIMUM: return vec_min_nan(a, b);
    case BINARY_SQUARED_DIFFERENCE: return (a - b) * (a - b);
    case BINARY_PRELU: break;
    }
    return vec_if_less(a, vec_zero(), a * b, a);
}

TEMPLATE Vec read_source(const float *row, bool repeats, int64_t i, int64_t count) {
    return repeats ? vec_splat(*row) : vec_load_n(row + i, count);
}

TEMPLATE void combine_rows(BinaryKind kind, Target to, Source a, Source b, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        const float *x = a.data + row * a.row_step;
        const float *y = b.data + row * b.row_step;
        float *out = to.data + row * to.row_step;
        int64_t i = 0;
        for (; i + LANES <= extent.columns; i += LANES)
            vec_store(out + i, combine(kind, read_source(x, a.repeats, i, LANES),
                                       read_source(y, b.repeats, i, LANES)));
        const int64_t rest = extent.columns - i;
        if (rest)
            vec_store_n(out + i,
                        combine(kind, read_source(x, a.repeats, i, rest),
                                read_source(y, b.repeats, i, rest)),
                        rest);
    }
}

void KERNEL(binary)(BinaryKind wanted, Target to, Source a, Source b, Extent extent) {
    UNROLLED
    for (int kind = BINARY_ADD; kind <= BINARY_PRELU; kind++) {
        if (kind == (int)wanted && !a.repeats && !b.repeats)
            combine_rows(kind, to, (Source){a.data, a.row_step}, (Source){b.data, b.row_step},
                         extent);
        else if (kind == (int)wanted)
            combine_rows(kind, to, a, b, extent);
    }
}

// Each step is the reference's, so that near-ties fall the same way.
TEMPLATE Vec fake_quantize(Vec x, const Vec *limits, float steps) {
    const Vec low = limits[0], high = limits[1], first = limits[2], last = limits[3];
    const Vec level = vec_round((x - low) / (high - low) * steps);
    const Vec inside =
        vec_if_less(vec_max(low, high), x, last, level * (last - first) / steps + first);
    return vec_if_nan(x, x, vec_if_less(vec_min(low, high), x, inside, first));
}

void KERNEL(fake_quantize)(Target to, Source from, const Source *given, float steps,
                           Extent extent) {
    const Source limits[] = {given[0], given[1], given[2], given[3]};
    for (int64_t row = 0; row < extent.rows; row++) {
        for (int64_t i = 0; i < extent.columns; i += LANES) {
            const int64_t count = extent.columns - i;
            Vec bounds[4];
            UNROLLED
            for (int j = 0; j < 4; j++)
                bounds[j] = read_source(limits[j].data + row * limits[j].row_step,
                                        limits[j].repeats, i, count);
            const Vec x = read_source(from.data + row * from.row_step, from.repeats, i, count);
            vec_store_n(to.data + row * to.row_step + i, fake_quantize(x, bounds, steps), count);
        }
    }
}
