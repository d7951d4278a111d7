// Arithmetic and selection on integers of 64, 32 or 8 bits. They wrap. A Vec is only bits here.
#include "kernels/vector_math.h"

#include <string.h>

typedef uint64_t Wide __attribute__((vector_size(sizeof(Vec))));
typedef int64_t SignedWide __attribute__((vector_size(sizeof(Vec))));
typedef uint8_t Bytes __attribute__((vector_size(sizeof(Vec))));
typedef int8_t SignedBytes __attribute__((vector_size(sizeof(Vec))));

enum { VECTOR_BYTES = sizeof(Vec) };

typedef struct {
    int size;         // in bytes
    bool is_unsigned; // only bytes may be
} Format;

static const Format LONGS = {8}, INTS = {4};

// Applies an operator that does not care about signs.
#define BY_LANE(format, a, operator, b)                                                            \
    ((format).size == 4   ? (Words)((a) operator(b))                                               \
     : (format).size == 8 ? (Words)((Wide)(a) operator(Wide)(b))                                   \
                          : (Words)((Bytes)(a) operator(Bytes)(b)))

TEMPLATE Words less(Format format, Words a, Words b) {
    const uint32_t flip = format.is_unsigned ? 0x80808080 : 0;
    return format.size == 4   ? (Words)((VecInts)a < (VecInts)b)
           : format.size == 8 ? (Words)((SignedWide)a < (SignedWide)b)
                              : (Words)((SignedBytes)(a ^ flip) < (SignedBytes)(b ^ flip));
}

TEMPLATE Words equal(Format format, Words a, Words b) {
    return BY_LANE(format, a, ==, b);
}

TEMPLATE Words plus(Format format, Words a, Words b) {
    return BY_LANE(format, a, +, b);
}

TEMPLATE Words minus(Format format, Words a, Words b) {
    return BY_LANE(format, a, -, b);
}

TEMPLATE Words times(Format format, Words a, Words b) {
    return BY_LANE(format, a, *, b);
}

TEMPLATE Words pick(Words condition, Words yes, Words no) {
    return (condition & yes) | (~condition & no);
}

TEMPLATE Words splat(Format format, int64_t x) {
    return format.size == 4   ? (Words){0} + (uint32_t)x
           : format.size == 8 ? (Words)((SignedWide){0} + x)
                              : (Words){0} + (uint8_t)x * 0x01010101U;
}

// ---- Division ----

TEMPLATE bool floors(BinaryKind kind) {
    return kind == BINARY_FLOOR_DIVIDE || kind == BINARY_FLOOR_MOD;
}

TEMPLATE bool gives_rest(BinaryKind kind) {
    return kind == BINARY_MOD || kind == BINARY_FLOOR_MOD;
}

TEMPLATE Words low_words_widened(Words x) {
    return (Words)((((Wide)x & UINT32_MAX) ^ 0x80000000) - 0x80000000);
}

TEMPLATE bool has_any_bit(Words x) {
    return vec_positive_lanes(vec_one_if(x != 0));
}

// No divisor is 0 or -1. Doubles divide 32-bit integers exactly, and most wider ones are that
// small.
TEMPLATE Words truncated_quotient(Format format, Words a, Words b) {
    typedef double Doubles __attribute__((vector_size(2 * sizeof(Vec))));
    const bool is_wide = format.size == 8;
    if (is_wide && has_any_bit((a ^ low_words_widened(a)) | (b ^ low_words_widened(b))))
        return (Words)((SignedWide)a / (SignedWide)b);
    const VecInts divisors = (VecInts)(is_wide ? (Words)((Wide)b << 32 | (Wide)b << 32 >> 32) : b);
    const Doubles quotients =
        __builtin_convertvector((VecInts)a, Doubles) / __builtin_convertvector(divisors, Doubles);
    const Words whole = (Words) __builtin_convertvector(quotients, VecInts);
    return is_wide ? low_words_widened(whole) : whole;
}

TEMPLATE Words divide_large(BinaryKind kind, Format format, Words a, Words b) {
    const Words zero = {0};
    const Words by_zero = equal(format, b, zero), negates = equal(format, b, ~zero);
    Words quotient = truncated_quotient(format, a, pick(by_zero | negates, splat(format, 1), b));
    quotient = pick(negates, minus(format, zero, a), quotient);
    Words rest = minus(format, a, times(format, quotient, b));
    if (floors(kind)) {
        const Words is_over = less(format, rest ^ b, zero) & ~equal(format, rest, zero);
        quotient = plus(format, quotient, is_over);
        rest = plus(format, rest, b & is_over);
    }
    return ~by_zero & (gives_rest(kind) ? rest : quotient);
}

// Up to this magnitude, f32 rounds no quotient to a whole number that it is not.
enum { SMALL_BITS = 22 };

// Of 32-bit integers that are so small.
TEMPLATE Words divide_small(BinaryKind kind, Words a, Words b) {
    const Vec ratio =
        __builtin_convertvector((VecInts)a, Vec) / __builtin_convertvector((VecInts)b, Vec);
    const Words is_defined = (Words)(b != 0);
    const Vec defined = (Vec)((Words)ratio & is_defined);
    Words quotient = (Words) __builtin_convertvector(defined, VecInts);
    if (floors(kind))
        quotient += (Words)(defined < __builtin_convertvector((VecInts)quotient, Vec));
    return gives_rest(kind) ? (a & is_defined) - quotient * b : quotient;
}

TEMPLATE Words byte_widened(Format format, Words x, int shift) {
    const uint32_t sign = format.is_unsigned ? 0 : 0x80;
    return ((x >> shift & 0xFF) ^ sign) - sign;
}

TEMPLATE Words divide(BinaryKind kind, Format format, Words a, Words b) {
    if (format.size == 1) {
        Words result = {0};
        for (int shift = 0; shift < 32; shift += 8) {
            const Words x = byte_widened(format, a, shift), y = byte_widened(format, b, shift);
            result |= (divide_small(kind, x, y) & 0xFF) << shift;
        }
        return result;
    }
    const Words bound = splat(format, 1 << SMALL_BITS);
    const Words raised = plus(format, a, bound) | plus(format, b, bound);
    if (__builtin_expect(has_any_bit(raised & splat(format, -(2 << SMALL_BITS))), 0))
        return divide_large(kind, format, a, b);
    const Words result = divide_small(kind, a, b);
    return format.size == 8 ? low_words_widened(result) : result;
}

// ---- Rows ----

TEMPLATE Words combine(BinaryKind kind, Format format, Words a, Words b) {
    const Words one = splat(format, 1);
    switch (kind) {
    case BINARY_ADD: return plus(format, a, b);
    case BINARY_SUBTRACT: return minus(format, a, b);
    case BINARY_MULTIPLY: return times(format, a, b);
    case BINARY_MAXIMUM: return pick(less(format, a, b), b, a);
    case BINARY_MINIMUM: return pick(less(format, a, b), a, b);
    case BINARY_EQUAL: return one & equal(format, a, b);
    case BINARY_NOT_EQUAL: return one & ~equal(format, a, b);
    case BINARY_LESS: return one & less(format, a, b);
    case BINARY_LESS_EQUAL: return one & ~less(format, b, a);
    case BINARY_GREATER: return one & less(format, b, a);
    case BINARY_GREATER_EQUAL: return one & ~less(format, a, b);
    case BINARY_DISTANCE: return pick(less(format, a, b), minus(format, b, a), minus(format, a, b));
    case BINARY_AND: return a & b;
    case BINARY_OR: return a | b;
    default: return a ^ b;
    }
}

// Masked moves take only whole words.
static __attribute__((noinline, cold)) Words read_few(const char *from, int64_t bytes) {
    Words x = {0};
    memcpy(&x, from, bytes);
    return x;
}

static __attribute__((noinline, cold)) void write_few(char *to, Words x, int64_t bytes) {
    memcpy(to, &x, bytes);
}

TEMPLATE Words repeated(Format format, const void *from) {
    int64_t wide;
    int32_t narrow;
    if (format.size == 1)
        return splat(format, *(const uint8_t *)from);
    if (format.size == 8) {
        memcpy(&wide, from, sizeof wide);
        return splat(format, wide);
    }
    memcpy(&narrow, from, sizeof narrow);
    return splat(format, narrow);
}

// A vector's place in a block.
typedef struct {
    int64_t row;
    int64_t done, left; // bytes of that row
} Place;

TEMPLATE Place row_start(Format format, Extent extent, int64_t row) {
    return (Place){row, 0, extent.columns * format.size};
}

TEMPLATE Place next_place(Place at) {
    return (Place){at.row, at.done + VECTOR_BYTES, at.left - VECTOR_BYTES};
}

TEMPLATE Words read_at(Source source, Format format, Place at) {
    const char *row = (const char *)source.data + at.row * source.row_step * format.size;
    if (source.repeats)
        return repeated(format, row);
    if (__builtin_expect(at.left >= VECTOR_BYTES, 1))
        return (Words)vec_load(row + at.done);
    return format.size == 1 ? read_few(row + at.done, at.left)
                            : (Words)vec_load_n(row + at.done, at.left >> 2);
}

TEMPLATE void write_at(Target target, Format format, Place at, Words x) {
    char *to = (char *)target.data + at.row * target.row_step * format.size + at.done;
    if (__builtin_expect(at.left >= VECTOR_BYTES, 1))
        vec_store(to, (Vec)x);
    else if (format.size == 1)
        write_few(to, x, at.left);
    else
        vec_store_n(to, (Vec)x, at.left >> 2);
}

TEMPLATE void combine_rows(BinaryKind kind, bool divides, Format format, Target to, Source a,
                           Source b, Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        for (Place at = row_start(format, extent, row); at.left > 0; at = next_place(at)) {
            const Words x = read_at(a, format, at), y = read_at(b, format, at);
            write_at(to, format, at,
                     divides ? divide(kind, format, x, y) : combine(kind, format, x, y));
        }
    }
}

TEMPLATE void combine_as(BinaryKind kind, Format format, Target to, Source a, Source b,
                         Extent extent) {
    if (kind >= BINARY_DIVIDE && kind <= BINARY_FLOOR_DIVIDE)
        combine_rows(kind, true, format, to, a, b, extent);
    else
        combine_rows(kind, false, format, to, a, b, extent);
}

void KERNEL(whole_binary)(BinaryKind kind, NumberType type, Target to, Source a, Source b,
                          Extent extent) {
    if (type == NUMBER_I64)
        combine_as(kind, LONGS, to, a, b, extent);
    else if (type == NUMBER_I32)
        combine_as(kind, INTS, to, a, b, extent);
    else
        combine_as(kind, (Format){1, type == NUMBER_U8}, to, a, b, extent);
}

static Words splat_bound(Format format, float bound) {
    const int64_t highest = INT64_MAX >> (64 - 8 * format.size - format.is_unsigned);
    const int64_t lowest = format.is_unsigned ? 0 : -highest - 1;
    return splat(format, bound >= (float)highest  ? highest
                         : bound <= (float)lowest ? lowest
                                                  : (int64_t)bound);
}

static Source everywhere(const Words *x) {
    return (Source){(const float *)x, 0, true};
}

// Inverts bits, negates, takes magnitudes, or clamps to whole bounds.
void KERNEL(whole_activate)(const Activation *how, NumberType type, Target to, Source from,
                            Extent extent) {
    const Format format = {number_size(type), type == NUMBER_U8};
    const Words zeros = {0}, ones = ~zeros;
    const Words low = splat_bound(format, how->alpha), high = splat_bound(format, how->beta);
    if (how->kind == ACTIVATION_NOT) {
        KERNEL(whole_binary)(BINARY_XOR, type, to, from, everywhere(&ones), extent);
    } else if (how->kind == ACTIVATION_CLAMP) {
        KERNEL(whole_binary)(BINARY_MAXIMUM, type, to, from, everywhere(&low), extent);
        from = (Source){to.data, to.row_step};
        KERNEL(whole_binary)(BINARY_MINIMUM, type, to, from, everywhere(&high), extent);
    } else {
        const BinaryKind kind = how->kind == ACTIVATION_ABS ? BINARY_DISTANCE : BINARY_SUBTRACT;
        KERNEL(whole_binary)(kind, type, to, everywhere(&zeros), from, extent);
    }
}

TEMPLATE Words fold(BinaryKind kind, Format format, Words a, Words b) {
    return kind == BINARY_ADD
               ? plus(format, a, b)
               : pick(less(format, a, b) ^ -(uint32_t)(kind == BINARY_MINIMUM), b, a);
}

// The sum, the maximum or the minimum of a run of i64 or i32.
void KERNEL(whole_reduce)(BinaryKind kind, NumberType type, void *to, const float *from,
                          int64_t count) {
    const bool is_wide = type == NUMBER_I64;
    const Format format = is_wide ? LONGS : INTS;
    const int words = 1 + is_wide;
    const Words neutral = kind == BINARY_ADD ? (Words){0} : repeated(format, from);
    int64_t left = words * count;
    Words total = neutral;
    for (; left > LANES; from += LANES, left -= LANES)
        total = fold(kind, format, total, (Words)vec_load(from));
    total = fold(kind, format, total, (Words)vec_load_or(from, left, (Vec)neutral));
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

TEMPLATE void select_rows(Format format, Target to, const Source *sources, Extent extent) {
    const Source conditions = sources[0], yes = sources[1], no = sources[2];
    for (int64_t row = 0; row < extent.rows; row++) {
        for (Place at = row_start(format, extent, row); at.left > 0; at = next_place(at)) {
            const Words is_zero = equal(format, read_at(conditions, format, at), (Words){0});
            write_at(to, format, at,
                     pick(is_zero, read_at(no, format, at), read_at(yes, format, at)));
        }
    }
}

// The second source where the first has any bit set, and else the third. It serves f32 too.
void KERNEL(select)(NumberType type, Target to, const Source *sources, Extent extent) {
    if (number_size(type) == 4)
        select_rows(INTS, to, sources, extent);
    else
        select_rows((Format){type == NUMBER_I64 ? 8 : 1}, to, sources, extent);
}
