// Activations and arithmetic on blocks of rows.
#include "kernels/vector_math.h"

#include <float.h>

TEMPLATE Vec hsigmoid(Vec x) {
    return vec_clamp(vec_fma(x, vec_splat(1.0F / 6), vec_splat(0.5F)), vec_zero(), vec_splat(1));
}

static __attribute__((noinline)) Vec mend_far_sines(Vec sines, Vec x, bool is_cosine) {
    for (int i = 0; i < LANES; i++)
        if (fabsf(x[i]) >= SINE_RANGE)
            sines[i] = is_cosine ? cosf(x[i]) : sinf(x[i]);
    return sines;
}

TEMPLATE Vec sine(Vec x, Vec phase) {
    const Vec sines = vec_sine(x, phase);
    const bool is_near =
        vec_reduce_lanes(REDUCE_SUM, vec_one_if(vec_abs(x) >= (float)SINE_RANGE))[0] == 0;
    return is_near ? sines : mend_far_sines(sines, x, phase[0] != 0);
}

TEMPLATE Vec round_away(Vec x) {
    const Vec nearest = vec_nearest(vec_abs(x));
    return vec_with_sign(nearest + vec_one_if(vec_abs(x) - nearest == 0.5F), x);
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
    case ACTIVATION_CUBE: return x * x * x;
    case ACTIVATION_RECIPROCAL: return 1 / x;
    case ACTIVATION_LINEAR: return vec_fma(x, alpha, beta);
    case ACTIVATION_THRESHOLD: return (Vec)((VecInts)x & ~(x <= alpha));
    case ACTIVATION_SOFTPLUS: return vec_softplus(x);
    case ACTIVATION_SOFTSIGN: return x / (1 + vec_abs(x));
    case ACTIVATION_LOG: return vec_log(x);
    case ACTIVATION_ERF: return vec_erf(x);
    case ACTIVATION_SINE: return sine(x, alpha);
    case ACTIVATION_SIGN: return vec_if_nan(x, x, vec_one_if(x > 0) - vec_one_if(x < 0));
    case ACTIVATION_FLOOR: return vec_floor(x);
    case ACTIVATION_CEILING: return -vec_floor(-x);
    case ACTIVATION_ROUND: return vec_nearest(x);
    case ACTIVATION_ROUND_AWAY: return round_away(x);
    case ACTIVATION_NOT: return 1 - x;
    case ACTIVATION_IS_NAN: return vec_if_nan(x, vec_splat(1), vec_zero());
    case ACTIVATION_IS_WITHIN: return vec_one_if((x >= alpha) & (x <= beta));
    case ACTIVATION_IS_OUTSIDE: return vec_one_if((x < alpha) | (x > beta));
    }
    return x;
}

TEMPLATE void activate_rows(ActivationKind kind, Vec alpha, Vec beta, Target to, Source from,
                            Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        const float *in = from.data + row * from.row_step;
        float *out = to.data + row * to.row_step;
        for (int64_t i = 0; i < extent.columns; i += LANES)
            vec_store(out + i, activation(kind, vec_load(in + i), alpha, beta));
    }
}

// One loop for every kind, which chooses at each vector.
static __attribute__((noinline)) void activate_any(const Activation *how, Target to, Source from,
                                                   Extent extent) {
    const ActivationKind kind = how->kind;
    const Vec alpha = vec_splat(how->alpha);
    const Vec beta = vec_splat(how->beta);
    for (int64_t row = 0; row < extent.rows;
         row++, from.data += from.row_step, to.data += to.row_step)
        for (int64_t i = 0, left = extent.columns; left > 0; i += LANES, left -= LANES)
            vec_store_n(to.data + i, activation(kind, vec_load_n(from.data + i, left), alpha, beta),
                        left);
}

// The kinds that models spend their time in get a loop of their own, for the whole vectors.
void KERNEL(activate)(const Activation *how, Target to, Source from, Extent extent) {
    static const ActivationKind COMMON[] = {
        ACTIVATION_CLAMP,  ACTIVATION_LEAKY,     ACTIVATION_SWISH,
        ACTIVATION_HSWISH, ACTIVATION_SIGMOID,   ACTIVATION_TANH,
        ACTIVATION_GELU,   ACTIVATION_GELU_TANH, ACTIVATION_MISH};
    const ActivationKind wanted = how->kind;
    int64_t done = 0;
    UNROLLED
    for (size_t i = 0; i < sizeof COMMON / sizeof *COMMON; i++) {
        if (COMMON[i] == wanted) {
            done = extent.columns & -LANES;
            activate_rows(COMMON[i], vec_splat(how->alpha), vec_splat(how->beta), to, from,
                          (Extent){extent.rows, done});
        }
    }
    if (done < extent.columns)
        activate_any(how, (Target){to.data + done, to.row_step},
                     (Source){from.data + done, from.row_step},
                     (Extent){extent.rows, extent.columns - done});
}

// An approximation would miss the whole results that models count on, as in 3^2.
static __attribute__((noinline)) Vec power(Vec base, Vec exponent) {
    for (int i = 0; i < LANES; i++)
        base[i] = powf(base[i], exponent[i]);
    return base;
}

static __attribute__((noinline)) Vec mod_by_lane(Vec a, Vec b) {
    for (int i = 0; i < LANES; i++)
        a[i] = fmodf(a[i], b[i]);
    return a;
}

// What is left of `a` after a whole multiple of `b`, of either sign but smaller than `b`. Anything
// that small fits in a float, so a fused multiply-add finds it exactly.
TEMPLATE Vec rest_of(Vec a, Vec b) {
#ifndef FMA_ROUNDS_TWICE
    const Vec rest = vec_fma(-vec_round(a / b), b, a), size = vec_abs(b);
    const VecInts fails = (vec_abs(rest) >= size) | (size > FLT_MAX);
    if (__builtin_expect(!vec_positive_lanes(vec_one_if(fails)), 1))
        return rest;
#endif
    return mod_by_lane(a, b);
}

// Moves the rest by a step of the wanted sign, if it has the other.
TEMPLATE Vec rest_toward(Vec rest, Vec step) {
    const Vec along = (Vec)((VecInts)rest ^ ((VecInts)step & INT32_MIN));
    return rest + (Vec)((VecInts)step & (along < 0));
}

TEMPLATE Vec combine(BinaryKind kind, Vec a, Vec b) {
    switch (kind) {
    case BINARY_ADD: return a + b;
    case BINARY_SUBTRACT: return a - b;
    case BINARY_MULTIPLY: return a * b;
    case BINARY_MAXIMUM: return vec_max_nan(a, b);
    case BINARY_MINIMUM: return vec_min_nan(a, b);
    case BINARY_EQUAL: return vec_one_if(a == b);
    case BINARY_NOT_EQUAL: return vec_one_if(a != b);
    case BINARY_LESS: return vec_one_if(a < b);
    case BINARY_LESS_EQUAL: return vec_one_if(a <= b);
    case BINARY_GREATER: return vec_one_if(a > b);
    case BINARY_GREATER_EQUAL: return vec_one_if(a >= b);
    case BINARY_DIVIDE: return a / b;
    case BINARY_SQUARED_DIFFERENCE: return (a - b) * (a - b);
    case BINARY_POWER: return power(a, b);
    case BINARY_MOD: return vec_with_sign(rest_toward(rest_of(a, b), vec_with_sign(b, a)), a);
    case BINARY_FLOOR_MOD: return rest_toward(rest_of(a, b), b);
    default: return vec_if_less(a, vec_zero(), a * b, a); // PRelu
    }
}

TEMPLATE Vec read_source(Source source, int64_t i, int64_t count) {
    return source.repeats ? vec_splat(*source.data) : vec_load_n(source.data + i, count);
}

TEMPLATE Source source_row(Source source, int64_t row) {
    return (Source){source.data + row * source.row_step, 0, source.repeats};
}

TEMPLATE void combine_rows(BinaryKind kind, Target to, Source a, Source b, Extent extent,
                           bool has_whole_vectors) {
    for (int64_t row = 0; row < extent.rows; row++) {
        const Source x = source_row(a, row), y = source_row(b, row);
        float *out = to.data + row * to.row_step;
        for (int64_t i = 0; i < extent.columns; i += LANES) {
            const int64_t count = has_whole_vectors ? LANES : extent.columns - i;
            vec_store_n(out + i, combine(kind, read_source(x, i, count), read_source(y, i, count)),
                        count);
        }
    }
}

static __attribute__((noinline)) void combine_any(BinaryKind kind, Target to, Source a, Source b,
                                                  Extent extent) {
    combine_rows(kind, to, a, b, extent, false);
}

void KERNEL(binary)(BinaryKind wanted, Target to, Source a, Source b, Extent extent) {
    static const BinaryKind COMMON[] = {BINARY_ADD, BINARY_SUBTRACT, BINARY_MULTIPLY, BINARY_PRELU,
                                        BINARY_FLOOR_MOD};
    int64_t done = 0;
    UNROLLED
    for (size_t i = 0; i < sizeof COMMON / sizeof *COMMON; i++) {
        if (COMMON[i] != wanted)
            continue;
        done = extent.columns & -LANES;
        const Extent whole = {extent.rows, done};
        if (a.repeats || b.repeats)
            combine_rows(COMMON[i], to, a, b, whole, true);
        else
            combine_rows(COMMON[i], to, (Source){a.data, a.row_step}, (Source){b.data, b.row_step},
                         whole, true);
    }
    to.data += done;
    a.data += a.repeats ? 0 : done;
    b.data += b.repeats ? 0 : done;
    if (done < extent.columns)
        combine_any(wanted, to, a, b, (Extent){extent.rows, extent.columns - done});
}

// Clamps x * scale + shift, for the sources x, scale and shift.
void KERNEL(affine)(const Activation *clamp, Target to, const Source *sources, Extent extent) {
    const Vec low = vec_splat(clamp->alpha), high = vec_splat(clamp->beta);
    const Source from = sources[0], scales = sources[1], shifts = sources[2];
    for (int64_t row = 0; row < extent.rows; row++) {
        for (int64_t i = 0, left = extent.columns; left > 0; i += LANES, left -= LANES) {
            const Vec x = vec_fma(read_source(source_row(from, row), i, left),
                                  read_source(source_row(scales, row), i, left),
                                  read_source(source_row(shifts, row), i, left));
            vec_store_n(to.data + row * to.row_step + i, vec_clamp(x, low, high), left);
        }
    }
}

// Each step is the reference's, so that near-ties fall the same way.
TEMPLATE Vec fake_quantize(Vec x, const Vec *limits, float steps) {
    const Vec low = limits[0], high = limits[1], first = limits[2], last = limits[3];
    const Vec level = vec_round((x - low) / (high - low) * steps);
    const Vec rise = (Vec)((VecInts)(level * (last - first)) & ~(x <= vec_min(low, high)));
    return vec_if_less(vec_max(low, high), x, last, rise / steps + first);
}

// If `is_uniform`, each limit is the same all along a row.
TEMPLATE void fake_quantize_rows(Target to, Source from, const Source *given, float steps,
                                 Extent extent, bool is_uniform) {
    for (int64_t row = 0; row < extent.rows; row++) {
        Source limits[4];
        Vec bounds[4];
        UNROLLED
        for (int j = 0; j < 4; j++) {
            limits[j] = source_row(given[j], row);
            bounds[j] = vec_splat(*limits[j].data);
        }
        for (int64_t i = 0; i < extent.columns; i += LANES) {
            const int64_t count = extent.columns - i;
            UNROLLED
            for (int j = 0; j < 4; j++)
                bounds[j] = is_uniform ? bounds[j] : read_source(limits[j], i, count);
            const Vec x = read_source(source_row(from, row), i, count);
            vec_store_n(to.data + row * to.row_step + i, fake_quantize(x, bounds, steps), count);
        }
    }
}

// Rounds to one of steps + 1 levels. The limits are the input's low and high, then the output's.
void KERNEL(fake_quantize)(Target to, Source from, const Source *limits, float steps,
                           Extent extent) {
    if (limits[0].repeats && limits[1].repeats && limits[2].repeats && limits[3].repeats)
        fake_quantize_rows(to, from, limits, steps, extent, true);
    else
        fake_quantize_rows(to, from, limits, steps, extent, false);
}
