// Ops that move data. Most become views, and cost nothing until a kernel needs another layout.
#include "ops/movement.h"
#include "devices/cpu/layout/layout.h"
#include "ops/conversion.h"
#include "ops/indexing.h"
#include "ops/rearrangement.h"

// Floats become aligned f32 here, so that no view of them is anything else.
static View movable_input(Planner *planner, const OpCall *call) {
    const Value *value = call->node->inputs[0];
    return call->out[0].type == OVR_F32 ? input_floats(planner, value)
                                        : planner_view(planner, value);
}

// The order for a copy that can be reshaped. It is the plain one, unless the axes that make up one
// of `shape` hold the view's adjacent items and can stay innermost, as the channels do in a
// shuffle.
static AxisOrder order_for_reshape(const View *view, const Shape *shape) {
    enum { LONG_AXIS = 8 };
    const AxisOrder plain = order_plain(view->shape.rank);
    const AxisOrder order = order_of(view);
    int inner = order.rank - 1;
    while (inner > 0 && view->shape.dims[order.axes[inner]] < LONG_AXIS)
        inner--;
    const int kept = order.axes[inner];
    const int64_t before = shape_product(&view->shape, 0, kept);
    // The last axis of `shape` that starts no later than the kept one.
    int64_t start = 1;
    int axis = 0;
    while (axis + 1 < shape->rank && start * shape->dims[axis] <= before)
        start *= shape->dims[axis++];
    const int64_t end = start * shape->dims[axis];
    unsigned mask = 0;
    int64_t spanned = 1;
    for (int i = 0; i < view->shape.rank; i++) {
        if (shape_product(&view->shape, 0, i) >= start &&
            shape_product(&view->shape, 0, i + 1) <= end) {
            mask |= 1U << i;
            spanned *= view->shape.dims[i];
        }
    }
    const bool stays_inner = mask >> kept & 1 && end < before * view->shape.dims[kept] * LONG_AXIS;
    return spanned == shape->dims[axis] && stays_inner ? order_with_innermost(plain, mask) : plain;
}

static View reshaped(Planner *planner, const View *view, const Value *output) {
    const Shape *shape = planner_shape(planner, output);
    View result;
    if (view_reshape(view, shape, &result))
        return result;
    const bool leaves = output->uses && node_is(output->uses->node, "Result");
    const AxisOrder order = leaves ? order_plain(view->shape.rank) : order_for_reshape(view, shape);
    result = copy_in_order(planner, view, view->type, &order);
    view_reshape(&result, shape, &result);
    return result;
}

static bool only_reshapes(const Op *op) {
    return op->evaluate == op_evaluate_copy;
}

static bool lower_reshape(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const View input = node_is(node, "Result") ? planner_view(planner, node->inputs[0])
                                               : movable_input(planner, call);
    const View output = reshaped(planner, &input, &node->outputs[0]);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

static bool lower_rearrangement(Planner *planner, const OpCall *call) {
    const View input = movable_input(planner, call);
    Rearrangement walk;
    if (!planner_check(planner, op_rearrangement(call, &walk)))
        return true;
    for (int i = 0; i < call->out_count; i++) {
        const Value *value = &call->node->outputs[i];
        if (i > 0)
            rearrangement_next(&walk, &call->out[i].shape);
        const View walked = {input.buffer, input.type, walk.shape,
                             rearrangement_strides(&walk, &input.strides)};
        const View output = tensor_count(&call->out[i]) ? reshaped(planner, &walked, value)
                                                        : planner_view(planner, value);
        planner_place(planner, value, &output);
    }
    return true;
}

static View new_concat_output(Planner *planner, const OpCall *call) {
    int largest = 0;
    for (int i = 1; i < call->in_count; i++)
        if (tensor_count(&call->in[i]) > tensor_count(&call->in[largest]))
            largest = i;
    const View model = planner_view(planner, call->node->inputs[largest]);
    const AxisOrder order = order_of(&model);
    return output_in_order(planner, &call->node->outputs[0], &order);
}

static bool views_coincide(const View *a, const View *b) {
    return a->buffer == b->buffer && a->type == b->type && a->strides.offset == b->strides.offset &&
           view_has_strides(a, &b->strides);
}

// The inputs may lie side by side already, as parts of a longer Concat.
static bool find_joined_inputs(Planner *planner, const OpCall *call, int axis, View *joined) {
    *joined = planner_view(planner, call->node->inputs[0]);
    joined->shape = call->out[0].shape;
    for (int64_t i = 0, start = 0; i < call->in_count; start += call->in[i++].shape.dims[axis]) {
        const View input = planner_view(planner, call->node->inputs[i]);
        const View part = view_slice(joined, axis, start, input.shape.dims[axis]);
        if (!views_coincide(&input, &part) || call->in[i].data)
            return false;
    }
    return joined->type == call->out[0].type;
}

static bool lower_concat(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const int axis =
        axis_from_start(((const ConcatAttrs *)call->attrs)->axis, call->out[0].shape.rank);
    View output = planner_placement(planner, &node->outputs[0])->view; // if a producer has made it
    if (!output.buffer && !find_joined_inputs(planner, call, axis, &output))
        output = new_concat_output(planner, call);
    Copy *copies = planner_scratch(planner, call->in_count, sizeof *copies);
    int count = 0;
    if (!copies)
        return true;
    for (int64_t i = 0, start = 0; i < call->in_count; start += call->in[i++].shape.dims[axis]) {
        const View input = planner_view(planner, node->inputs[i]);
        const View part = view_slice(&output, axis, start, input.shape.dims[axis]);
        if (!views_coincide(&input, &part))
            copies[count++] = (Copy){part, input};
    }
    lower_copies(planner, copies, count);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

// A result that rounds to a narrow float is held as that, until a kernel asks for f32.
static bool lower_convert(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const ElementType type =
        conversion_must_round(call, 0) ? node->outputs[0].type : call->out[0].type;
    const View output = input_as(planner, node->inputs[0], type);
    planner_placement(planner, &node->outputs[0])->tensor.type = type;
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

enum { MOST_ROLLED_AXES = 3 };

// Each axis that shifts cuts every piece in two, which change places.
static bool lower_roll(Planner *planner, const OpCall *call) {
    const Shape *shape = &call->out[0].shape;
    int64_t shifts[MAX_RANK];
    if (!op_has_values(call, INPUT(1) | INPUT(2)) ||
        !planner_check(planner, roll_shifts(call, shifts)))
        return false;
    int rolled = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        rolled += shifts[axis] != 0;
    if (rolled > MOST_ROLLED_AXES)
        return false;
    const View input = movable_input(planner, call);
    const AxisOrder order = order_of(&input);
    const View output = new_in_order(planner, input.type, shape, &order);
    Copy pieces[1 << MOST_ROLLED_AXES] = {{output, input}};
    int count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        const int64_t shift = shifts[axis], rest = shape->dims[axis] - shift;
        for (int i = 0; shift && i < count; i++) {
            const Copy whole = pieces[i];
            pieces[i] = (Copy){view_slice(&whole.to, axis, shift, rest),
                               view_slice(&whole.from, axis, 0, rest)};
            pieces[count + i] = (Copy){view_slice(&whole.to, axis, 0, shift),
                                       view_slice(&whole.from, axis, rest, shift)};
        }
        count *= shift ? 2 : 1;
    }
    lower_copies(planner, pieces, count);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

// A Gather with one known index.
static bool lower_gather_as_slice(Planner *planner, const OpCall *call) {
    GatherGeometry geometry;
    if (!call->in[1].data || tensor_count(&call->in[1]) != 1 || call->in[0].data ||
        !planner_check(planner, gather_geometry(call, &geometry)))
        return false;
    const int64_t position =
        gather_position(call->attrs, index_value(&call->in[1], 0), geometry.extent);
    if (position < 0)
        return false;
    const View input = movable_input(planner, call);
    const View slice = view_slice(&input, geometry.axis, position, 1);
    const View output = reshaped(planner, &slice, &call->node->outputs[0]);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering movement_lowerings[] = {
    {NULL, ANY_TYPE, lower_reshape, .takes = only_reshapes},
    {NULL, ANY_TYPE, lower_rearrangement, .takes = op_is_rearrangement},
    {"Convert", ANY_TYPE, lower_convert},
    {"ConvertLike", ANY_TYPE, lower_convert},
    {"Concat", ANY_TYPE, lower_concat},
    {"Roll", ANY_TYPE, lower_roll},
    {"Gather", ANY_TYPE | SPECIAL_CASE, lower_gather_as_slice},
    {0},
};
