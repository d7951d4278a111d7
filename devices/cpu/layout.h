// Getting operands in the layout that a kernel wants, and making room for its result.
#pragma once

#include "devices/cpu/cpu.h"

// The axes of a tensor as they lie in memory, the outermost first.
typedef struct AxisOrder {
    int rank;
    int axes[MAX_RANK];
} AxisOrder;

AxisOrder order_plain(int rank);
AxisOrder order_of(const View *view);
// The same order, with the axes of the mask moved to the end.
AxisOrder order_with_innermost(AxisOrder order, unsigned mask);
AxisOrder order_channels_last(int rank);
Strides order_strides(const AxisOrder *order, const Shape *shape);

// The view with `count` items along an axis, from `start`.
View view_slice(const View *view, int axis, int64_t start, int64_t count);
View view_broadcast(const View *view, const Shape *shape);
// The opposite: one item along each axis that only repeats.
View view_without_repeats(const View *view);
// Gives the view another shape of as many elements, if its strides allow.
bool view_reshape(const View *view, const Shape *shape, View *reshaped);
// Whether the items along this axis are adjacent.
static inline bool view_is_contiguous(const View *view, int axis) {
    return view->shape.dims[axis] == 1 || view->strides.step[axis] == 1;
}

// An image of one to three spatial axes, as [N, C, D, H, W].
enum { AXIS_BATCH, AXIS_CHANNEL, AXIS_DEPTH, AXIS_HEIGHT, AXIS_WIDTH, VOLUME_RANK };
View view_as_volume(const View *view);

// The elements of a value that is known while planning, as aligned f32; else NULL.
const float *known_floats(Planner *planner, const Value *value);
// The value in f32, in whatever layout it has.
View input_floats(Planner *planner, const Value *value);
// The same in any type.
View input_as(Planner *planner, const Value *value, ElementType type);
// The value in f32, without gaps and in this order.
View input_in_order(Planner *planner, const Value *value, const AxisOrder *order);
// The value in f32, with adjacent items along this axis.
View input_contiguous(Planner *planner, const Value *value, int axis);
View new_in_order(Planner *planner, ElementType type, const Shape *shape, const AxisOrder *order);
View copy_in_order(Planner *planner, const View *view, ElementType type, const AxisOrder *order);

// Room for a value whose innermost axis is contiguous. If a Concat is to take the value, this
// is its part of that output, so the outer axes may have gaps.
View output_in_order(Planner *planner, const Value *value, const AxisOrder *order);

typedef struct Copy {
    View to, from;
} Copy;

// Copies that do not depend on each other, as one step.
void lower_copies(Planner *planner, const Copy *copies, int count);

// A copy of an f32 view with zeros around it.
View padded_with_zeros(Planner *planner, const View *view, const int64_t *before,
                       const int64_t *after, const AxisOrder *order, int64_t innermost_gap);
