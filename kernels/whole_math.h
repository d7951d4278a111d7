// Arithmetic on vectors of integers of 64, 32 or 8 bits. They wrap.
#pragma once

#include "kernels/vector_math.h"

typedef uint64_t Wide __attribute__((vector_size(sizeof(Vec))));
typedef int64_t SignedWide __attribute__((vector_size(sizeof(Vec))));
typedef uint8_t Bytes __attribute__((vector_size(sizeof(Vec))));
typedef int8_t SignedBytes __attribute__((vector_size(sizeof(Vec))));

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

static __attribute__((noinline)) Words divide_large(BinaryKind kind, bool is_wide, Words a,
                                                    Words b) {
    const Format format = is_wide ? LONGS : INTS;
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

TEMPLATE bool are_small(Format format, Words a, Words b) {
    const Words bound = splat(format, 1 << SMALL_BITS);
    const Words raised = plus(format, a, bound) | plus(format, b, bound);
    if (format.size == 8)
        return !has_any_bit((Words)((Wide)raised >> (SMALL_BITS + 1)));
    return !vec_positive_lanes(__builtin_convertvector((VecInts)(raised >> (SMALL_BITS + 1)), Vec));
}

// Of 32-bit integers that are so small.
TEMPLATE Words divide_small(BinaryKind kind, Words a, Words b) {
    const Vec ratio =
        __builtin_convertvector((VecInts)a, Vec) / __builtin_convertvector((VecInts)b, Vec);
    const Words by_zero = (Words)(b == 0);
    const Vec defined = (Vec)((Words)ratio & ~by_zero);
    Words quotient = (Words) __builtin_convertvector(defined, VecInts);
    if (floors(kind))
        quotient += (Words)(defined < __builtin_convertvector((VecInts)quotient, Vec));
    return gives_rest(kind) ? (a & ~by_zero) - quotient * b : quotient;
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
    if (__builtin_expect(!are_small(format, a, b), 0))
        return divide_large(kind, format.size == LONGS.size, a, b);
    const Words result = divide_small(kind, a, b);
    return format.size == 8 ? low_words_widened(result) : result;
}
