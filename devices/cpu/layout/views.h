// Arithmetic on views and on the order of their axes. None of it adds to a plan.
#pragma once

#include "devices/plan.h"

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
