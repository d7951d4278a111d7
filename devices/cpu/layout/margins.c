#include "devices/cpu/layout/margins.h"

#include "ops/pooling.h"

bool code_window_geometry(Planner *planner, const Node *node, ConvGeometry *geometry) {
    OpCall call;
    if (!planner_call(planner, node, &call) || tensor_count(&call.out[0]) == 0 ||
        tensor_count(&call.in[0]) == 0)
        return false;
    if (!node_is(node, "MaxPool"))
        return planner_check(planner, convolution_geometry(&call, geometry));
    const int64_t *dims = call.in[0].shape.dims;
    *geometry = (ConvGeometry){.batch = dims[0], dims[1], dims[1], dims[1]};
    return planner_check(planner, pool_geometry(&call, &geometry->window));
}

bool margins_for(const ConvGeometry *geometry, Margins *margins) {
    bool has_any = false;
    *margins = (Margins){0};
    if (!patches_are_in_reach(geometry, margins->after))
        return false;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        margins->before[axis] = max_i64(geometry->window.pad_begin[axis], 0);
        margins->after[axis] = max_i64(margins->after[axis], 0);
        has_any = has_any || margins->before[axis] || margins->after[axis];
    }
    return has_any;
}

View new_bare_codes(Planner *planner, const Shape *shape, const AxisOrder *order) {
    const View view = new_in_order(planner, OVR_U8, shape, order);
    if (view.buffer)
        planner->plan->buffers[view.buffer].size += CODE_SLACK;
    return view;
}

View new_within_margins(Planner *planner, Margins *margins, const Shape *shape,
                        const AxisOrder *order) {
    Shape padded = *shape;
    for (int axis = 2; axis < shape->rank; axis++) {
        const int own = axis - shape->rank + WINDOW_AXES;
        padded.dims[axis] += margins->before[own] + margins->after[own];
    }
    View inside = new_bare_codes(planner, &padded, order);
    margins->whole = view_as_volume(&inside);
    for (int axis = 2; axis < shape->rank; axis++)
        inside = view_slice(&inside, axis, margins->before[axis - shape->rank + WINDOW_AXES],
                            shape->dims[axis]);
    return inside;
}

static bool same_order(const AxisOrder *a, const AxisOrder *b, const Shape *shape) {
    const Strides first = order_strides(a, shape);
    return view_has_strides(&(View){.shape = *shape, .strides = order_strides(b, shape)}, &first);
}

AxisOrder window_order(const ConvGeometry *geometry, const Shape *shape, const AxisOrder *given) {
    const AxisOrder plain = order_plain(shape->rank);
    const AxisOrder by_pixel = order_channels_last(shape->rank);
    // One pixel lies in both orders, and its writer may count on adjacent channels.
    const bool is_picture = geometry->in_channels <= MOST_PLANAR_CHANNELS &&
                            geometry->groups == 1 && same_order(given, &plain, shape) &&
                            !same_order(given, &by_pixel, shape);
    return is_picture ? plain : by_pixel;
}

View new_codes(Planner *planner, const Value *value, const AxisOrder *order) {
    Placement *placement = planner_placement(planner, value);
    const Shape *shape = &placement->tensor.shape;
    for (const Use *use = value->uses; use; use = use->next) {
        ConvGeometry geometry;
        Margins margins;
        if (!(node_is(use->node, "IntegerConvolution") || node_is(use->node, "MaxPool")) ||
            !planner_is_pending(planner, use->node) ||
            !code_window_geometry(planner, use->node, &geometry) ||
            !margins_for(&geometry, &margins))
            continue;
        const AxisOrder wanted = window_order(&geometry, shape, order);
        if (!same_order(order, &wanted, shape))
            continue;
        const View inside = new_within_margins(planner, &margins, shape, &wanted);
        if (!view_is_contiguous(&inside, order->axes[order->rank - 1]))
            continue; // margins have parted what the writer takes for adjacent
        placement->margins = arena_copy(planner->scratch, &margins, 1, sizeof margins);
        planner_check(planner, placement->margins ? OVR_OK : NO_MEMORY(planner->error));
        return inside;
    }
    return new_bare_codes(planner, shape, order);
}
