#include "core/element_type.h"

#include "core/integer.h"
#include "core/text.h"

#include <float.h>

static const struct {
    const char *name;
    const char *precision_name;
    int bits;
    double lowest, highest;
} TYPES[ELEMENT_TYPE_COUNT] = {
    [OVR_UNDEFINED] = {"dynamic", "UNSPECIFIED", 0, 0, 0},
    [OVR_BOOLEAN] = {"boolean", "BOOL", 8, 0, 1},
    [OVR_F64] = {"f64", "FP64", 64, -DBL_MAX, DBL_MAX},
    [OVR_F32] = {"f32", "FP32", 32, -FLT_MAX, FLT_MAX},
    [OVR_F16] = {"f16", "FP16", 16, -65504, 65504},
    [OVR_BF16] = {"bf16", "BF16", 16, -0x1.FEp127, 0x1.FEp127},
    [OVR_F8E4M3] = {"f8e4m3", "F8E4M3", 8, -448, 448},
    [OVR_F8E5M2] = {"f8e5m2", "F8E5M2", 8, -57344, 57344},
    [OVR_F8E8M0] = {"f8e8m0", "F8E8M0", 8, 0x1p-127, 0x1p127},
    [OVR_F4E2M1] = {"f4e2m1", "F4E2M1", 4, -6, 6},
    [OVR_NF4] = {"nf4", "NF4", 4, -1, 1},
    [OVR_I64] = {"i64", "I64", 64, -0x1p63, 0x1p63},
    [OVR_I32] = {"i32", "I32", 32, INT32_MIN, INT32_MAX},
    [OVR_I16] = {"i16", "I16", 16, INT16_MIN, INT16_MAX},
    [OVR_I8] = {"i8", "I8", 8, INT8_MIN, INT8_MAX},
    [OVR_I4] = {"i4", "I4", 4, -8, 7},
    [OVR_U64] = {"u64", "U64", 64, 0, 0x1p64},
    [OVR_U32] = {"u32", "U32", 32, 0, UINT32_MAX},
    [OVR_U16] = {"u16", "U16", 16, 0, UINT16_MAX},
    [OVR_U8] = {"u8", "U8", 8, 0, UINT8_MAX},
    [OVR_U6] = {"u6", "U6", 6, 0, 63},
    [OVR_U4] = {"u4", "U4", 4, 0, 15},
    [OVR_U3] = {"u3", "U3", 3, 0, 7},
    [OVR_U2] = {"u2", "U2", 2, 0, 3},
    [OVR_U1] = {"u1", "BIN", 1, 0, 1},
    [OVR_STRING] = {"string", "STRING", 8 * sizeof(ovr_string), 0, 0},
};

const char *type_name(ElementType type) {
    return (unsigned)type < ELEMENT_TYPE_COUNT ? TYPES[type].name : "invalid";
}

const char *type_precision_name(ElementType type) {
    return TYPES[type].precision_name;
}

bool type_from_name(const char *name, ElementType *type) {
    for (*type = 0; (int)*type < ELEMENT_TYPE_COUNT; ++*type)
        if (text_alike(name, TYPES[*type].name) || text_alike(name, TYPES[*type].precision_name))
            return true;
    *type = OVR_UNDEFINED;
    return text_alike(name, "undefined");
}

int type_bits(ElementType type) {
    return TYPES[type].bits;
}

size_t type_bytes(ElementType type, int64_t count) {
    return ceil_div(count * TYPES[type].bits, 8);
}

double type_lowest(ElementType type) {
    return TYPES[type].lowest;
}

double type_highest(ElementType type) {
    return TYPES[type].highest;
}

ElementType type_computed_in(ElementType declared, ElementType precision) {
    return type_is_float(declared) && declared != OVR_F64 ? precision : declared;
}
