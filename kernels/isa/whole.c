// Arithmetic and selection on 32-bit integers, or 64-bit ones if `is_wide`. They wrap. A Vec is
// only bits here.
#include "kernels/vector_math.h"

#include <string.h>

typedef uint32_t Narrow __attribute__((vector_size(sizeof(Vec))));
typedef uint64_t Wide __attribute__((vector_size(sizeof(Vec))));
typedef int64_t SignedWide __attribute__((vector_size(sizeof(Vec))));

TEMPLATE Narrow less(bool is_wide, Narrow a, Narrow b) {
    return is_wide ? (Narrow)((SignedWide)a < (SignedWide)b) : (Narrow)((VecInts)a < (VecInts)b);
}

TEMPLATE Narrow equal(bool is_wide, Narrow a, Narrow b) {
    return is_wide ? (Narrow)((Wide)a == (Wide)b) : (Narrow)(a == b);
}

TEMPLATE Narrow pick(Narrow condition, Narrow yes, Narrow no) {
    return (condition & yes) | (~condition & no);
}

TEMPLATE Narrow combine(BinaryKind kind, bool is_wide, Narrow a, Narrow b) {
    const Narrow one = is_wide ? (Narrow)((Wide){0} + 1) : (Narrow){0} + 1;
    switch (kind) {
    case BINARY_ADD: return is_wide ? (Narrow)((Wide)a + (Wide)b) : a + b;
    case BINARY_SUBTRACT: return is_wide ? (Narrow)((Wide)a - (Wide)b) : a - b;
    case BINARY_MULTIPLY: return is_wide ? (Narrow)((Wide)a * (Wide)b) : a * b;
    case BINARY_MAXIMUM: return pick(less(is_wide, a, b), b, a);
    case BINARY_MINIMUM: return pick(less(is_wide, a, b), a, b);
    case BINARY_EQUAL: return one & equal(is_wide, a, b);
    case BINARY_NOT_EQUAL: return one & ~equal(is_wide, a, b);
    case BINARY_LESS: return one & less(is_wide, a, b);
    case BINARY_LESS_EQUAL: return one & ~less(is_wide, b, a);
    case BINARY_GREATER: return one & less(is_wide, b, a);
    default: return one & ~less(is_wide, a, b);
    }
}

// `word` and `left` count 32-bit words.
TEMPLATE Narrow read_words(Source source, bool is_wide, int64_t row, int64_t word, int64_t left) {
    const float *start = source.data + row * source.row_step * (1 + is_wide);
    if (!source.repeats)
        return (Narrow)vec_load_n(start + word, left);
    uint64_t wide;
    uint32_t narrow;
    if (is_wide) {
        memcpy(&wide, start, sizeof wide);
        return (Narrow)((Wide){0} + wide);
    }
    memcpy(&narrow, start, sizeof narrow);
    return (Narrow){0} + narrow;
}

void KERNEL(whole_binary)(BinaryKind kind, bool is_wide, Target to, Source a, Source b,
                          Extent extent) {
    const int words = 1 + is_wide;
    for (int64_t row = 0; row < extent.rows; row++, to.data += words * to.row_step) {
        for (int64_t i = 0, left = words * extent.columns; left > 0; i += LANES, left -= LANES) {
            const Narrow result = combine(kind, is_wide, read_words(a, is_wide, row, i, left),
                                          read_words(b, is_wide, row, i, left));
            vec_store_n(to.data + i, (Vec)result, left);
        }
    }
}

// The second source where the first has any bit set, and else the third. It serves floats too.
void KERNEL(select)(bool is_wide, Target to, const Source *sources, Extent extent) {
    const Source conditions = sources[0], yes = sources[1], no = sources[2];
    const int words = 1 + is_wide;
    for (int64_t row = 0; row < extent.rows; row++, to.data += words * to.row_step) {
        for (int64_t i = 0, left = words * extent.columns; left > 0; i += LANES, left -= LANES) {
            const Narrow condition = read_words(conditions, is_wide, row, i, left);
            const Narrow result =
                pick(equal(is_wide, condition, (Narrow){0}), read_words(no, is_wide, row, i, left),
                     read_words(yes, is_wide, row, i, left));
            vec_store_n(to.data + i, (Vec)result, left);
        }
    }
}
