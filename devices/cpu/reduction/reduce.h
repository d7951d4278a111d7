// Reductions over axes that lie next to each other in memory.
#pragma once

#include "devices/cpu/layout/layout.h"

// The shape with one item along each axis of the mask.
Shape shape_reduced(const Shape *shape, unsigned mask);
// The shape, in this order, as [outer, the axes of the mask, inner], unless those lie apart.
AxisSplit split_around(const Shape *shape, const AxisOrder *order, unsigned mask, bool *is_apart);
// The same, after changing the order if they do, or if they are to be innermost.
AxisSplit arrange_around(const Shape *shape, unsigned mask, bool as_rows, AxisOrder *order);
// The same for an input, which it gives in f32 and without gaps.
AxisSplit input_around(Planner *planner, const Value *value, unsigned mask, bool as_rows,
                       View *view, AxisOrder *order);

// Long columns are reduced in chunks of rows, whose number depends only on the shape. It is even,
// so that two threads keep to their halves.
int64_t reduce_chunk_count(AxisSplit split);
// Each chunk's mean, and its sum of squared distances from that: two [outer, chunks, inner] views.
void emit_chunk_moments(Planner *planner, const View *input, AxisSplit split, View *means,
                        View *square_sums);

typedef struct Reduction {
    ReduceKind kind;
    bool averages, takes_magnitudes;
    bool is_length; // and not a plain sum
    Length length;
    bool is_product;
} Reduction;

// Adds the steps that reduce the axes of the mask. The result has one item along each.
View reduce_value(Planner *planner, const Value *value, unsigned mask, Reduction how);
