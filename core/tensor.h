// Reading and writing the elements of a tensor of any type.
//
// Constants point into a mapped file and may be unaligned, so go through these functions and do not
// cast `data`. Indices count elements in row-major order.
#pragma once

#include "core/element_type.h"
#include "core/memory.h"
#include "core/shape.h"

typedef ovr_tensor Tensor;

static inline int64_t tensor_count(const Tensor *tensor) {
    return shape_count(&tensor->shape);
}

static inline size_t tensor_bytes(const Tensor *tensor) {
    return type_bytes(tensor->type, tensor_count(tensor));
}

// During shape inference, most tensors have a shape but no values.
static inline bool tensor_has_values(const Tensor *tensor) {
    return tensor->data || (shape_is_static(&tensor->shape) && tensor_count(tensor) == 0);
}

// Zeroed data for the tensor's type and shape.
Status tensor_allocate(Tensor *tensor, Arena *arena, Error *error);
// Uninitialised data for the tensor's type and shape.
Status tensor_reserve(Tensor *tensor, Buffer *buffer, Error *error);

double tensor_get_float(const Tensor *tensor, int64_t index);
// Floats truncate and saturate. A u64 comes back as its bits. A boolean is 0 or 1.
int64_t tensor_get_int(const Tensor *tensor, int64_t index);
// Rounds to a float type; truncates and saturates to an integer type, NaN giving 0.
void tensor_set_float(Tensor *tensor, int64_t index, double value);
// Wraps to a narrower integer type.
void tensor_set_int(Tensor *tensor, int64_t index, int64_t value);

// Copies a run of elements, converting as above if the types differ.
void tensor_copy(Tensor *to, int64_t to_index, const Tensor *from, int64_t from_index,
                 int64_t count);
// The same, with a plain array of `type` on one side.
void tensor_read(const Tensor *from, int64_t index, int64_t count, ElementType type, void *to);
void tensor_write(Tensor *to, int64_t index, int64_t count, ElementType type, const void *from);
// Sets every element to zero, or to the empty string.
void tensor_clear(Tensor *tensor);

// The nearest value that a float type can hold.
double round_to_type(ElementType type, double value);
