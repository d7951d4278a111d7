// Strided access: transposes, slices and broadcasts as arithmetic on offsets.
#pragma once

#include "core/tensor.h"

// Element (i, j, ...) lies at offset + i * step[0] + j * step[1] + ..., counted in elements.
typedef struct Strides {
    int64_t offset;
    int64_t step[MAX_RANK];
} Strides;

Strides strides_dense(const Shape *shape);
// Reads a tensor of `shape`, laid out as `strides`, as if it had been broadcast to `target`.
Strides strides_broadcast(const Strides *strides, const Shape *shape, const Shape *target);
// The same for a dense tensor.
Strides strides_dense_broadcast(const Shape *shape, const Shape *target);
int64_t strides_at(const Strides *strides, const int64_t *index, int rank);

// Drops unit axes and merges neighbours that all `count` operands step through evenly, so that
// inner loops get as long as they can. At least one axis remains.
void strides_coalesce(Shape *shape, Strides *operands, int count);

// Copies a block of `shape` elements, converting as tensor_copy does. Uses only the tensors' types
// and data.
void strided_copy(Tensor *to, const Strides *to_strides, const Tensor *from,
                  const Strides *from_strides, const Shape *shape);
