// What each element type is.
#pragma once

#include "ovrun.h"

typedef ovr_type ElementType;

enum { ELEMENT_TYPE_COUNT = OVR_STRING + 1 };

const char *type_name(ElementType type);
// The spelling in a port's `precision` attribute, such as "FP32".
const char *type_precision_name(ElementType type);
// Takes either spelling in any case. "dynamic" and "undefined" give OVR_UNDEFINED.
bool type_from_name(const char *name, ElementType *type);

int type_bits(ElementType type);
size_t type_bytes(ElementType type, int64_t count);

static inline bool type_is_float(ElementType type) {
    return type >= OVR_F64 && type <= OVR_NF4;
}

static inline bool type_is_narrow_float(ElementType type) {
    return type > OVR_F32 && type_is_float(type);
}

static inline bool type_is_half(ElementType type) {
    return type == OVR_F16 || type == OVR_BF16;
}

static inline bool type_is_integer(ElementType type) {
    return type >= OVR_I64 && type <= OVR_U1;
}

static inline bool type_is_unsigned(ElementType type) {
    return type >= OVR_U64 && type <= OVR_U1;
}

// The finite range of a numeric type. The top of a 64-bit integer's rounds up by one.
double type_lowest(ElementType type);
double type_highest(ElementType type);

// The type that holds a tensor declared as `declared`, when floats are computed in `precision`
// (f16, f32 or f64). Only floats change, and f64 never narrows.
ElementType type_computed_in(ElementType declared, ElementType precision);
