#include "core/tensor.h"

#include "core/bits.h"
#include "core/inline.h"
#include "core/small_float.h"

#include <math.h>
#include <string.h>

Status tensor_allocate(Tensor *tensor, Arena *arena, Error *error) {
    tensor->data = arena_alloc(arena, (int64_t)tensor_bytes(tensor), 1);
    return tensor->data ? OVR_OK : NO_MEMORY(error);
}

Status tensor_reserve(Tensor *tensor, Buffer *buffer, Error *error) {
    TRY(buffer_reserve(buffer, tensor_bytes(tensor), error));
    tensor->data = buffer->data;
    return OVR_OK;
}

ALWAYS_INLINE int64_t load_integer(ElementType type, const void *data, int64_t index) {
    switch (type) {
    case OVR_I64:
    case OVR_U64: return (int64_t)bits_load(data, 64, index);
    case OVR_I32: return (int32_t)bits_load(data, 32, index);
    case OVR_I16: return (int16_t)bits_load(data, 16, index);
    case OVR_I8: return (int8_t)bits_load(data, 8, index);
    case OVR_I4: return (int64_t)(bits_load(data, 4, index) ^ 8) - 8;
    case OVR_U8: return (int64_t)bits_load(data, 8, index);
    case OVR_BOOLEAN: return bits_load(data, 8, index) != 0;
    default: return (int64_t)bits_load(data, type_bits(type), index);
    }
}

ALWAYS_INLINE double load_float(ElementType type, const void *data, int64_t index) {
    float single;
    double wide;
    switch (type) {
    case OVR_F32: memcpy(&single, (const char *)data + 4 * index, 4); return single;
    case OVR_F64: memcpy(&wide, (const char *)data + 8 * index, 8); return wide;
    case OVR_F16: return f16_to_float((uint16_t)bits_load(data, 16, index));
    case OVR_U64: return (double)bits_load(data, 64, index);
    default:
        if (type_is_float(type))
            return small_float_decode(type, (uint32_t)bits_load(data, type_bits(type), index));
        return (double)load_integer(type, data, index);
    }
}

ALWAYS_INLINE void store_integer(ElementType type, void *data, int64_t index, int64_t value) {
    switch (type) {
    case OVR_I64:
    case OVR_U64: bits_store(data, 64, index, value); break;
    case OVR_I32: bits_store(data, 32, index, value); break;
    case OVR_BOOLEAN: bits_store(data, 8, index, value != 0); break;
    default: bits_store(data, type_bits(type), index, value);
    }
}

static int64_t saturate(ElementType type, double value) {
    if (type == OVR_BOOLEAN)
        return value != 0;
    if (isnan(value))
        return 0;
    if (type == OVR_U64 && value >= 0x1p63)
        return (int64_t)(value >= 0x1p64 ? UINT64_MAX : (uint64_t)value);
    return saturating_truncate(fmin(fmax(value, type_lowest(type)), type_highest(type)));
}

ALWAYS_INLINE void store_float(ElementType type, void *data, int64_t index, double value) {
    const float single = (float)value;
    if (type == OVR_F32)
        memcpy((char *)data + 4 * index, &single, 4);
    else if (type == OVR_F64)
        memcpy((char *)data + 8 * index, &value, 8);
    else if (type_is_float(type))
        bits_store(data, type_bits(type), index, small_float_encode(type, value));
    else
        store_integer(type, data, index, saturate(type, value));
}

double tensor_get_float(const Tensor *tensor, int64_t index) {
    return load_float(tensor->type, tensor->data, index);
}

int64_t tensor_get_int(const Tensor *tensor, int64_t index) {
    if (type_is_float(tensor->type))
        return saturating_truncate(load_float(tensor->type, tensor->data, index));
    return load_integer(tensor->type, tensor->data, index);
}

void tensor_set_float(Tensor *tensor, int64_t index, double value) {
    store_float(tensor->type, tensor->data, index, value);
}

void tensor_set_int(Tensor *tensor, int64_t index, int64_t value) {
    if (type_is_float(tensor->type))
        store_float(tensor->type, tensor->data, index, (double)value);
    else
        store_integer(tensor->type, tensor->data, index, value);
}

typedef struct {
    void *to;
    const void *from;
    int64_t to_index, from_index, count;
} Run;

// Inlined with constant types, this becomes a tight loop.
ALWAYS_INLINE void convert_run(ElementType to, ElementType from, Run run) {
    for (int64_t i = 0; i < run.count; i++) {
        if (type_is_float(to) || type_is_float(from))
            store_float(to, run.to, run.to_index + i,
                        load_float(from, run.from, run.from_index + i));
        else
            store_integer(to, run.to, run.to_index + i,
                          load_integer(from, run.from, run.from_index + i));
    }
}

static void copy_same_type(ElementType type, Run run) {
    const int bits = type_bits(type);
    if (bits % 8 == 0) {
        memmove((char *)run.to + run.to_index * (bits / 8),
                (const char *)run.from + run.from_index * (bits / 8), run.count * (bits / 8));
        return;
    }
    for (int64_t i = 0; i < run.count; i++)
        bits_store(run.to, bits, run.to_index + i, bits_load(run.from, bits, run.from_index + i));
}

// The conversions that whole tensors go through. Each gets a loop of its own.
static const ElementType COMMON[][2] = {
    {OVR_F32, OVR_F16}, {OVR_F32, OVR_U8}, {OVR_F32, OVR_F64},     {OVR_F64, OVR_F32},
    {OVR_F64, OVR_F16}, {OVR_F64, OVR_I8}, {OVR_U64, OVR_BOOLEAN}, {OVR_BOOLEAN, OVR_U64},
    {OVR_I64, OVR_I32}, {OVR_I32, OVR_I64}};

static void convert(ElementType to, ElementType from, Run run) {
    if (run.count == 0)
        return;
    if (to == from) {
        copy_same_type(to, run);
        return;
    }
#pragma GCC unroll 16
    for (int i = 0; i < COUNT_OF(COMMON); i++) {
        if (to == COMMON[i][0] && from == COMMON[i][1]) {
            convert_run(COMMON[i][0], COMMON[i][1], run);
            return;
        }
    }
    convert_run(to, from, run);
}

void tensor_copy(Tensor *to, int64_t to_index, const Tensor *from, int64_t from_index,
                 int64_t count) {
    convert(to->type, from->type, (Run){to->data, from->data, to_index, from_index, count});
}

void tensor_read(const Tensor *from, int64_t index, int64_t count, ElementType type, void *to) {
    convert(type, from->type, (Run){to, from->data, 0, index, count});
}

void tensor_write(Tensor *to, int64_t index, int64_t count, ElementType type, const void *from) {
    convert(to->type, type, (Run){to->data, from, index, 0, count});
}

void tensor_clear(Tensor *tensor) {
    const int64_t count = tensor_count(tensor);
    if (tensor->type == OVR_NF4) // its zero is not the code 0
        for (int64_t i = 0; i < count; i++)
            tensor_set_float(tensor, i, 0);
    else if (count)
        memset(tensor->data, 0, tensor_bytes(tensor));
}

double round_to_type(ElementType type, double value) {
    if (type == OVR_F64)
        return value;
    return type == OVR_F32 ? (float)value
                           : small_float_decode(type, small_float_encode(type, value));
}
