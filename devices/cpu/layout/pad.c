// Padding, as copies of the inside and of each border.
#include "devices/cpu/layout/layout.h"
#include "ops/movement.h"

// What one side of `filled` is to be padded with. `edge` is its first or last item along the axis,
// and `outward` is -1 or 1.
static View border_source(const View *filled, const View *border, int axis, int64_t outward,
                          PadMode mode) {
    const int64_t count = border->shape.dims[axis];
    const int64_t edge = outward < 0 ? 0 : filled->shape.dims[axis] - 1;
    const int64_t nearest = edge - outward * (mode == PAD_REFLECT);
    const int64_t start = mode == PAD_EDGE || outward > 0 ? nearest : nearest + count - 1;
    View source = view_slice(filled, axis, start, count);
    source.strides.step[axis] *= mode == PAD_EDGE ? 0 : -1;
    return source;
}

// Copies the inside, then grows the filled part one axis at a time, so corners come out right.
static void pad_into(Planner *planner, const View *padded, const View *inside,
                     const int64_t *before, PadMode mode, const View *value) {
    View filled = *padded;
    for (int axis = 0; axis < padded->shape.rank; axis++)
        filled = view_slice(&filled, axis, before[axis], inside->shape.dims[axis]);
    Copy copies[1 + 2 * MAX_RANK] = {{filled, *inside}};
    int count = filled.buffer != inside->buffer;
    for (int axis = padded->shape.rank - 1; axis >= 0; axis--) {
        if (mode != PAD_CONSTANT) { // these borders read what has been filled
            lower_copies(planner, copies, count);
            count = 0;
        }
        const int64_t extent = filled.shape.dims[axis];
        const View borders[] = {
            view_slice(&filled, axis, -before[axis], before[axis]),
            view_slice(&filled, axis, extent, padded->shape.dims[axis] - before[axis] - extent)};
        for (int side = 0; side < 2; side++) {
            const View source = mode == PAD_CONSTANT ? (View){value->buffer,
                                                              value->type,
                                                              borders[side].shape,
                                                              {.offset = value->strides.offset}}
                                                     : border_source(&filled, &borders[side], axis,
                                                                     2 * side - 1, mode);
            if (shape_count(&source.shape))
                copies[count++] = (Copy){borders[side], source};
        }
        filled = view_slice(&filled, axis, -before[axis], padded->shape.dims[axis]);
    }
    lower_copies(planner, copies, count);
}

static View zero_of(Planner *planner, ElementType type) {
    static const ovr_string ZERO = {0}; // as wide as any element
    return planner_constant(planner, &(Tensor){type, SCALAR_SHAPE, (void *)&ZERO});
}

// Negative amounts crop. What is left of `before` goes in `kept_before`.
static View crop(const View *view, const int64_t *before, const int64_t *after,
                 int64_t *kept_before) {
    View inside = *view;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        const int64_t extent = view->shape.dims[axis];
        const int64_t begin = clamp_i64(-before[axis], 0, extent);
        const int64_t end = clamp_i64(extent + after[axis], begin, extent);
        inside = view_slice(&inside, axis, begin, end - begin);
        kept_before[axis] = clamp_i64(before[axis], 0, before[axis] + extent + after[axis]);
    }
    return inside;
}

View padded_with_zeros(Planner *planner, const View *view, const int64_t *before,
                       const int64_t *after, const AxisOrder *order, int64_t innermost_gap) {
    Shape shape = view->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] += before[axis] + after[axis];
    const int innermost = order->axes[order->rank - 1];
    shape.dims[innermost] += innermost_gap;
    View padded = new_in_order(planner, OVR_F32, &shape, order);
    padded.shape.dims[innermost] -= innermost_gap;
    int64_t kept_before[MAX_RANK] = {0};
    const View inside = crop(view, before, after, kept_before);
    const View zero = zero_of(planner, OVR_F32);
    if (planner->status == OVR_OK)
        pad_into(planner, &padded, &inside, kept_before, PAD_CONSTANT, &zero);
    return padded;
}

// A mirror must find all that it reflects inside what is kept.
static bool borders_come_from_inside(PadMode mode, const PadAmounts *amounts, const Shape *shape) {
    for (int axis = 0; mode != PAD_CONSTANT && axis < shape->rank; axis++) {
        const int64_t most =
            mode == PAD_EDGE ? INT64_MAX : shape->dims[axis] - (mode == PAD_REFLECT);
        if (shape->dims[axis] == 0 || min_i64(amounts->begin[axis], amounts->end[axis]) < 0 ||
            max_i64(amounts->begin[axis], amounts->end[axis]) > most)
            return false;
    }
    return true;
}

static bool lower_pad(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const PadMode mode = ((const PadAttrs *)call->attrs)->mode;
    PadAmounts amounts;
    if (!planner_check(planner, pad_amounts(call, &amounts)) ||
        !borders_come_from_inside(mode, &amounts, &call->in[0].shape))
        return false;
    const View input = planner_view(planner, node->inputs[0]);
    const Tensor *given = mode == PAD_CONSTANT ? pad_value(call) : NULL;
    const ElementType type = call->out[0].type;
    const View value = !given            ? zero_of(planner, type)
                       : type == OVR_F32 ? input_floats(planner, node->inputs[given - call->in])
                                         : planner_view(planner, node->inputs[given - call->in]);
    const AxisOrder order = order_of(&input);
    const View made = planner_placement(planner, node->outputs)->view; // by the input's producer
    const View output =
        made.buffer ? made : new_in_order(planner, type, &call->out[0].shape, &order);
    int64_t before[MAX_RANK] = {0};
    const View inside = crop(&input, amounts.begin, amounts.end, before);
    pad_into(planner, &output, &inside, before, mode, &value);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering pad_lowerings[] = {
    {"Pad", ANY_TYPE, lower_pad},
    {0},
};
