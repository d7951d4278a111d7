// Where a step writes its result: inside the Concat or the Pad that is to take it, if it can.
#include "devices/cpu/layout/margins.h"
#include "ops/movement.h"

// Where this input of a Concat lies in the output.
static View concat_part(Planner *planner, const Node *concat, int input, Placement *whole) {
    const int axis =
        axis_from_start(((const ConcatAttrs *)concat->attrs)->axis, whole->view.shape.rank);
    int64_t *starts = whole->part_starts;
    if (!starts) {
        starts = whole->part_starts = planner_scratch(planner, concat->input_count, sizeof *starts);
        for (int i = 1; starts && i < concat->input_count; i++)
            starts[i] = starts[i - 1] + planner_shape(planner, concat->inputs[i - 1])->dims[axis];
    }
    return view_slice(&whole->view, axis, starts ? starts[input] : 0,
                      planner_shape(planner, concat->inputs[input])->dims[axis]);
}

// The Pad that is yet to take the value, if nothing else but an Add, which takes any layout, does.
static const Node *pad_use(const Planner *planner, const Value *value) {
    const Node *pad = NULL;
    for (const Use *use = value->uses; use; use = use->next) {
        if (node_is(use->node, "Pad") && use->input == 0 && planner_is_pending(planner, use->node))
            pad = use->node;
        else if (!node_is(use->node, "Add"))
            return NULL;
    }
    return pad;
}

// The inside of that Pad's output, unless it crops, or would part the innermost runs.
static bool place_in_pad(Planner *planner, const Value *value, const AxisOrder *order,
                         View *inside) {
    const Node *pad = order->rank ? pad_use(planner, value) : NULL;
    OpCall call;
    PadAmounts amounts;
    if (!pad || !planner_call(planner, pad, &call) ||
        !planner_check(planner, pad_amounts(&call, &amounts)))
        return false;
    const int innermost = order->axes[order->rank - 1];
    for (int axis = 0; axis < order->rank; axis++)
        if (min_i64(amounts.begin[axis], amounts.end[axis]) < 0 ||
            (axis == innermost && amounts.begin[axis] + amounts.end[axis] > 0))
            return false;
    *inside = new_in_order(planner, call.out[0].type, &call.out[0].shape, order);
    planner_placement(planner, pad->outputs)->view = *inside;
    for (int axis = 0; axis < order->rank; axis++)
        *inside = view_slice(inside, axis, amounts.begin[axis], call.in[0].shape.dims[axis]);
    return true;
}

static View new_output(Planner *planner, const Value *value, const AxisOrder *order) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    View inside;
    if (tensor->type == OVR_U8)
        return new_codes(planner, value, order);
    return place_in_pad(planner, value, order, &inside)
               ? inside
               : new_in_order(planner, tensor->type, &tensor->shape, order);
}

// There may be gaps: the margins of codes, or the other parts of a Concat.
static bool lies_in_order(const View *view, const AxisOrder *order) {
    int64_t least = 1;
    for (int i = order->rank - 1; i >= 0; i--) {
        const int64_t extent = view->shape.dims[order->axes[i]],
                      step = view->strides.step[order->axes[i]];
        if (extent > 1 && step < least)
            return false;
        least = extent > 1 ? step * extent : least;
    }
    return view_is_contiguous(view, order->axes[order->rank - 1]);
}

// The largest Concat that is yet to take the value. Smaller ones are often parts of it.
static const Use *concat_use(const Planner *planner, const Value *value) {
    const Use *chosen = NULL;
    int64_t largest = 0;
    for (const Use *use = value->uses; use; use = use->next) {
        if (!node_is(use->node, "Concat") || !planner_is_pending(planner, use->node))
            continue;
        const int64_t count =
            tensor_count(&planner_placement(planner, &use->node->outputs[0])->tensor);
        chosen = count > largest ? use : chosen;
        largest = max_i64(largest, count);
    }
    return chosen;
}

// A Concat may be part of another in turn, up to a depth that the stack can take.
static View output_within(Planner *planner, const Value *value, const AxisOrder *order, int depth) {
    const Use *use = order->rank && depth ? concat_use(planner, value) : NULL;
    if (use) {
        Placement *whole = planner_placement(planner, &use->node->outputs[0]);
        if (!whole->view.buffer)
            whole->view = output_within(planner, &use->node->outputs[0], order, depth - 1);
        if (lies_in_order(&whole->view, order))
            return concat_part(planner, use->node, use->input, whole);
    }
    return new_output(planner, value, order);
}

View output_in_order(Planner *planner, const Value *value, const AxisOrder *order) {
    enum { MOST_NESTED_CONCATS = 48 };
    return output_within(planner, value, order, MOST_NESTED_CONCATS);
}
