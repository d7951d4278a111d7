// Arithmetic and selection on 32-bit integers, or 64-bit ones if `is_wide`. They wrap. A Vec is
// only bits here.
#include "kernels/vector_math.h"

#include <string.h>

typedef uint64_t Wide __attribute__((vector_size(sizeof(Vec))));
typedef int64_t SignedWide __attribute__((vector_size(sizeof(Vec))));

TEMPLATE Words less(bool is_wide, Words a, Words b) {
    return is_wide ? (Words)((SignedWide)a < (SignedWide)b) : (Words)((VecInts)a < (VecInts)b);
}

TEMPLATE Words equal(bool is_wide, Words a, Words b) {
    return is_wide ? (Words)((Wide)a == (Wide)b) : (Words)(a == b);
}

TEMPLATE Words pick(Words condition, Words yes, Words no) {
    return (condition & yes) | (~condition & no);
}

TEMPLATE Words splat(bool is_wide, int64_t x) {
    return is_wide ? (Words)((SignedWide){0} + x) : (Words){0} + (uint32_t)x;
}

TEMPLATE Words minus(bool is_wide, Words a, Words b) {
    return is_wide ? (Words)((Wide)a - (Wide)b) : a - b;
}

TEMPLATE Words times(bool is_wide, Words a, Words b) {
    return is_wide ? (Words)((Wide)a * (Wide)b) : a * b;
}

TEMPLATE Words low_words_widened(Words x) {
    return (Words)((SignedWide)((Wide)x << 32) >> 32);
}

// No divisor is 0 or -1. Doubles divide 32-bit integers exactly, and most wider ones are that
// small.
TEMPLATE Words truncated_quotient(bool is_wide, Words a, Words b) {
    typedef double Doubles __attribute__((vector_size(2 * sizeof(Vec))));
    const Words excess = (a ^ low_words_widened(a)) | (b ^ low_words_widened(b));
    if (is_wide && vec_positive_lanes(vec_one_if(excess != 0)))
        return (Words)((SignedWide)a / (SignedWide)b);
    const VecInts divisors = (VecInts)(is_wide ? (Words)((Wide)b << 32 | (Wide)b << 32 >> 32) : b);
    const Doubles quotients =
        __builtin_convertvector((VecInts)a, Doubles) / __builtin_convertvector(divisors, Doubles);
    const Words whole = (Words) __builtin_convertvector(quotients, VecInts);
    return is_wide ? low_words_widened(whole) : whole;
}

TEMPLATE Words divide(BinaryKind kind, bool is_wide, Words a, Words b) {
    const Words zero = {0};
    const Words by_zero = equal(is_wide, b, zero), negates = equal(is_wide, b, ~zero);
    Words quotient = truncated_quotient(is_wide, a, pick(by_zero | negates, splat(is_wide, 1), b));
    quotient = pick(negates, minus(is_wide, zero, a), quotient);
    const Words rest = minus(is_wide, a, times(is_wide, quotient, b));
    const Words floors = splat(is_wide, kind == BINARY_FLOOR_DIVIDE || kind == BINARY_FLOOR_MOD);
    const Words excess = floors & less(is_wide, rest ^ b, zero) & ~equal(is_wide, rest, zero);
    quotient = minus(is_wide, quotient, excess);
    const bool gives_rest = kind == BINARY_MOD || kind == BINARY_FLOOR_MOD;
    return ~by_zero & (gives_rest ? minus(is_wide, a, times(is_wide, quotient, b)) : quotient);
}

TEMPLATE Words combine(BinaryKind kind, bool is_wide, Words a, Words b) {
    const Words one = splat(is_wide, 1);
    switch (kind) {
    case BINARY_ADD: return is_wide ? (Words)((Wide)a + (Wide)b) : a + b;
    case BINARY_SUBTRACT: return minus(is_wide, a, b);
    case BINARY_MULTIPLY: return times(is_wide, a, b);
    case BINARY_MAXIMUM: return pick(less(is_wide, a, b), b, a);
    case BINARY_MINIMUM: return pick(less(is_wide, a, b), a, b);
    case BINARY_EQUAL: return one & equal(is_wide, a, b);
    case BINARY_NOT_EQUAL: return one & ~equal(is_wide, a, b);
    case BINARY_LESS: return one & less(is_wide, a, b);
    case BINARY_LESS_EQUAL: return one & ~less(is_wide, b, a);
    case BINARY_GREATER: return one & less(is_wide, b, a);
    case BINARY_GREATER_EQUAL: return one & ~less(is_wide, a, b);
    case BINARY_AND: return a & b;
    case BINARY_OR: return a | b;
    default: return a ^ b;
    }
}

// `word` and `left` count 32-bit words.
TEMPLATE Words read_words(Source source, bool is_wide, int64_t row, int64_t word, int64_t left) {
    const float *start = source.data + row * source.row_step * (1 + is_wide);
    if (!source.repeats)
        return (Words)vec_load_n(start + word, left);
    uint64_t wide;
    uint32_t narrow;
    if (is_wide) {
        memcpy(&wide, start, sizeof wide);
        return (Words)((Wide){0} + wide);
    }
    memcpy(&narrow, start, sizeof narrow);
    return (Words){0} + narrow;
}

TEMPLATE void combine_rows(BinaryKind kind, bool divides, bool is_wide, Target to, Source a,
                           Source b, Extent extent) {
    const int words = 1 + is_wide;
    for (int64_t row = 0; row < extent.rows; row++, to.data += words * to.row_step) {
        for (int64_t i = 0, left = words * extent.columns; left > 0; i += LANES, left -= LANES) {
            const Words x = read_words(a, is_wide, row, i, left),
                        y = read_words(b, is_wide, row, i, left);
            vec_store_n(to.data + i,
                        (Vec)(divides ? divide(kind, is_wide, x, y) : combine(kind, is_wide, x, y)),
                        left);
        }
    }
}

void KERNEL(whole_binary)(BinaryKind kind, bool is_wide, Target to, Source a, Source b,
                          Extent extent) {
    if (kind < BINARY_DIVIDE || kind > BINARY_FLOOR_DIVIDE)
        combine_rows(kind, false, is_wide, to, a, b, extent);
    else if (is_wide)
        combine_rows(kind, true, true, to, a, b, extent);
    else
        combine_rows(kind, true, false, to, a, b, extent);
}

static Words splat_bound(bool is_wide, float bound) {
    const int64_t highest = is_wide ? INT64_MAX : INT32_MAX;
    const float limit = is_wide ? 0x1p63F : 0x1p31F;
    return splat(is_wide, bound >= limit    ? highest
                          : bound <= -limit ? -highest - 1
                                            : (int64_t)bound);
}

// Negates, takes magnitudes, or clamps to whole bounds.
void KERNEL(whole_activate)(const Activation *how, bool is_wide, Target to, Source from,
                            Extent extent) {
    const ActivationKind kind = how->kind;
    const Words low = splat_bound(is_wide, how->alpha), high = splat_bound(is_wide, how->beta);
    const int words = 1 + is_wide;
    for (int64_t row = 0; row < extent.rows; row++, to.data += words * to.row_step) {
        for (int64_t i = 0, left = words * extent.columns; left > 0; i += LANES, left -= LANES) {
            const Words x = read_words(from, is_wide, row, i, left);
            const Words negated = minus(is_wide, (Words){0}, x);
            const Words result = kind == ACTIVATION_NEGATE ? negated
                                 : kind == ACTIVATION_ABS
                                     ? combine(BINARY_MAXIMUM, is_wide, x, negated)
                                     : combine(BINARY_MINIMUM, is_wide,
                                               combine(BINARY_MAXIMUM, is_wide, x, low), high);
            vec_store_n(to.data + i, (Vec)result, left);
        }
    }
}

TEMPLATE Words fold(BinaryKind kind, bool is_wide, Words a, Words b) {
    return kind == BINARY_ADD
               ? combine(BINARY_ADD, is_wide, a, b)
               : pick(less(is_wide, a, b) ^ -(uint32_t)(kind == BINARY_MINIMUM), b, a);
}

// The sum, the maximum or the minimum of a run.
void KERNEL(whole_reduce)(BinaryKind kind, bool is_wide, void *to, const float *from,
                          int64_t count) {
    const int words = 1 + is_wide;
    const Words neutral =
        kind == BINARY_ADD ? (Words){0} : read_words((Source){from, 0, true}, is_wide, 0, 0, 0);
    int64_t left = words * count;
    Words total = neutral;
    for (; left > LANES; from += LANES, left -= LANES)
        total = fold(kind, is_wide, total, (Words)vec_load(from));
    total = fold(kind, is_wide, total, (Words)vec_load_or(from, left, (Vec)neutral));
    int64_t result = is_wide ? ((SignedWide)total)[0] : ((VecInts)total)[0];
    for (int lane = 1; lane < LANES / words; lane++) {
        const int64_t x = is_wide ? ((SignedWide)total)[lane] : ((VecInts)total)[lane];
        result = kind == BINARY_ADD                         ? (int64_t)((uint64_t)result + x)
                 : (x < result) == (kind == BINARY_MINIMUM) ? x
                                                            : result;
    }
    if (is_wide)
        *(int64_t *)to = result;
    else
        *(int32_t *)to = (int32_t)result;
}

// The second source where the first has any bit set, and else the third. It serves floats too.
void KERNEL(select)(bool is_wide, Target to, const Source *sources, Extent extent) {
    const Source conditions = sources[0], yes = sources[1], no = sources[2];
    const int words = 1 + is_wide;
    for (int64_t row = 0; row < extent.rows; row++, to.data += words * to.row_step) {
        for (int64_t i = 0, left = words * extent.columns; left > 0; i += LANES, left -= LANES) {
            const Words condition = read_words(conditions, is_wide, row, i, left);
            const Words result =
                pick(equal(is_wide, condition, (Words){0}), read_words(no, is_wide, row, i, left),
                     read_words(yes, is_wide, row, i, left));
            vec_store_n(to.data + i, (Vec)result, left);
        }
    }
}
