// A tensor cut along some of its axes. A fiber is all the elements that share one position on the
// other axes: what a reduction sums, a normalisation scales or a sort orders.
#pragma once

#include "core/strides.h"
#include "ops/number.h"
#include "ops/op.h"

typedef struct Fibers {
    int64_t count, length;
    Number *items; // one fiber, in row-major order
    Shape across, along;
    Strides across_strides, along_strides;
} Fibers;

// `axes` has a bit for each axis that the fibers run along. The items live in the call's scratch.
Status fibers_open(Fibers *fibers, const OpCall *call, const Shape *shape, unsigned axes);
// Copy between the items and a tensor, which is taken to have the shape that was given.
void fibers_read(Fibers *fibers, const Tensor *from, int64_t fiber);
void fibers_write(const Fibers *fibers, Tensor *to, int64_t fiber);

// Makes output 0 from input 0 by changing each fiber in place.
typedef void FiberFunction(const OpCall *call, Number *items, int64_t length);
Status fibers_map(OpCall *call, unsigned axes, FiberFunction *function);
