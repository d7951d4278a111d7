// One element of any numeric type, held without loss.
#pragma once

#include "core/tensor.h"

typedef union Number {
    double real;
    int64_t integer;
    uint64_t natural; // unsigned integers and booleans, and the bits of a signed integer
} Number;

// Says which member of a Number holds elements of this type: OVR_F64, OVR_I64 or OVR_U64.
static inline ElementType number_kind(ElementType type) {
    if (type_is_float(type))
        return OVR_F64;
    return type_is_unsigned(type) || type == OVR_BOOLEAN ? OVR_U64 : OVR_I64;
}

static inline Number number_get(const Tensor *tensor, int64_t index) {
    return type_is_float(tensor->type) ? (Number){.real = tensor_get_float(tensor, index)}
                                       : (Number){.integer = tensor_get_int(tensor, index)};
}

static inline Number scalar_as(ElementType kind, const Tensor *scalar) {
    return kind == OVR_F64 ? (Number){.real = tensor_get_float(scalar, 0)}
                           : (Number){.integer = tensor_get_int(scalar, 0)};
}

static inline void number_set(Tensor *tensor, int64_t index, Number value) {
    if (type_is_float(tensor->type))
        tensor_set_float(tensor, index, value.real);
    else
        tensor_set_int(tensor, index, value.integer);
}

static inline double number_to_real(ElementType kind, Number value) {
    if (kind == OVR_F64)
        return value.real;
    return kind == OVR_I64 ? (double)value.integer : (double)value.natural;
}

// For an integer type, truncates and saturates.
static inline Number number_from_real(ElementType type, double value) {
    if (type_is_float(type))
        return (Number){.real = value};
    uint64_t bits = 0;
    Tensor element = {.type = type, .data = &bits};
    tensor_set_float(&element, 0, value);
    return number_get(&element, 0);
}

// False if either is NaN.
static inline bool number_less(ElementType kind, Number a, Number b) {
    if (kind == OVR_F64)
        return a.real < b.real;
    return kind == OVR_I64 ? a.integer < b.integer : a.natural < b.natural;
}

static inline bool number_is_nan(ElementType kind, Number value) {
    return kind == OVR_F64 && __builtin_isnan(value.real);
}

// These two propagate NaN.
static inline Number number_min(ElementType kind, Number a, Number b) {
    return number_less(kind, b, a) || number_is_nan(kind, b) ? b : a;
}

static inline Number number_max(ElementType kind, Number a, Number b) {
    return number_less(kind, a, b) || number_is_nan(kind, b) ? b : a;
}

// Integers wrap in these three.
static inline Number number_add(ElementType kind, Number a, Number b) {
    return kind == OVR_F64 ? (Number){.real = a.real + b.real}
                           : (Number){.natural = a.natural + b.natural};
}

static inline Number number_multiply(ElementType kind, Number a, Number b) {
    return kind == OVR_F64 ? (Number){.real = a.real * b.real}
                           : (Number){.natural = a.natural * b.natural};
}

static inline Number number_abs(ElementType kind, Number value) {
    if (kind == OVR_F64)
        return (Number){.real = __builtin_fabs(value.real)};
    return kind == OVR_I64 && value.integer < 0 ? (Number){.natural = -value.natural} : value;
}

static inline Number number_of(ElementType kind, int64_t value) {
    return kind == OVR_F64 ? (Number){.real = (double)value} : (Number){.integer = value};
}

// For integers, which truncate, the count must be positive.
static inline Number number_divide_by(ElementType kind, Number sum, int64_t count) {
    if (kind == OVR_F64)
        return (Number){.real = sum.real / (double)count};
    return kind == OVR_I64 ? (Number){.integer = sum.integer / count}
                           : (Number){.natural = sum.natural / (uint64_t)count};
}
