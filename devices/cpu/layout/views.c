#include "devices/cpu/layout/views.h"

#include <stdlib.h>

AxisOrder order_plain(int rank) {
    AxisOrder order = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        order.axes[axis] = axis;
    return order;
}

AxisOrder order_of(const View *view) {
    // The step of an axis that has one item or is broadcast says nothing, so it stays in its place.
    AxisOrder order = order_plain(view->shape.rank);
    const int64_t *step = view->strides.step;
    for (int i = 0; i < order.rank; i++) {
        for (int j = i + 1; step[i] && view->shape.dims[i] > 1 && j < order.rank; j++) {
            const int outer = order.axes[i];
            const int inner = order.axes[j];
            if (view->shape.dims[j] > 1 && llabs(step[inner]) > llabs(step[outer])) {
                order.axes[i] = inner;
                order.axes[j] = outer;
            }
        }
    }
    return order;
}

AxisOrder order_with_innermost(AxisOrder order, unsigned mask) {
    AxisOrder result = {0};
    for (unsigned is_inner = 0; is_inner < 2; is_inner++)
        for (int i = 0; i < order.rank; i++)
            if ((mask >> order.axes[i] & 1) == is_inner)
                result.axes[result.rank++] = order.axes[i];
    return result;
}

AxisOrder order_channels_last(int rank) {
    return order_with_innermost(order_plain(rank), 1U << AXIS_CHANNEL);
}

Strides order_strides(const AxisOrder *order, const Shape *shape) {
    Strides strides = {0};
    int64_t step = 1;
    for (int i = order->rank - 1; i >= 0; i--) {
        strides.step[order->axes[i]] = step;
        step = saturating_multiply(step, shape->dims[order->axes[i]]);
    }
    return strides;
}

View view_slice(const View *view, int axis, int64_t start, int64_t count) {
    View slice = *view;
    slice.shape.dims[axis] = count;
    slice.strides.offset += start * view->strides.step[axis];
    return slice;
}

View view_broadcast(const View *view, const Shape *shape) {
    return (View){view->buffer, view->type, *shape,
                  strides_broadcast(&view->strides, &view->shape, shape)};
}

View view_without_repeats(const View *view) {
    View single = *view;
    for (int axis = 0; axis < view->shape.rank; axis++)
        single.shape.dims[axis] = view->strides.step[axis] ? view->shape.dims[axis] : 1;
    return single;
}

bool view_reshape(const View *view, const Shape *shape, View *reshaped) {
    // Each run of the view that steps evenly can be cut into new axes, but no axis can span two.
    Shape runs = view->shape;
    Strides run_strides = view->strides;
    strides_coalesce(&runs, &run_strides, 1);
    View result = {view->buffer, view->type, *shape, {.offset = view->strides.offset}};
    int run = runs.rank - 1;
    int64_t taken = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (taken == runs.dims[run] && run > 0) {
            run--;
            taken = 1;
        }
        result.strides.step[axis] = run_strides.step[run] * taken;
        taken *= shape->dims[axis];
        if (taken == 0 || runs.dims[run] % taken != 0)
            return false;
    }
    *reshaped = result;
    return true;
}

View view_as_volume(const View *view) {
    View volume = {
        view->buffer, view->type, SHAPE(1, 1, 1, 1, 1), {.offset = view->strides.offset}};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        const int to = axis <= AXIS_CHANNEL ? axis : axis + VOLUME_RANK - view->shape.rank;
        volume.shape.dims[to] = view->shape.dims[axis];
        volume.strides.step[to] = view->strides.step[axis];
    }
    return volume;
}
