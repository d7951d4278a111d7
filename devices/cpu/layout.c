#include "devices/cpu/layout.h"

#include "devices/cpu/int8/margins.h"
#include "ops/builder.h"
#include "ops/movement.h"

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

typedef struct {
    const Kernels *kernels;
    const Tensor *tensor;
} Widening;

static void make_floats(void *context, void *data) {
    const Widening *widening = context;
    const Tensor *tensor = widening->tensor;
    if (tensor->type == OVR_F16)
        widening->kernels->widen(data, tensor->data, tensor_count(tensor));
    else
        tensor_read(tensor, 0, tensor_count(tensor), OVR_F32, data);
}

const float *known_floats(Planner *planner, const Value *value) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    if (!tensor->data || (tensor->type == OVR_F32 && (uintptr_t)tensor->data % sizeof(float) == 0))
        return tensor->data;
    Widening widening = {cpu_of(planner)->kernels, tensor};
    const FormRequest request = {value,       "",       0, tensor_count(tensor) * sizeof(float),
                                 make_floats, &widening};
    void *data = NULL;
    if (value_is_constant(value))
        planner_check(planner,
                      weight_store_get(&cpu_of(planner)->weights, &request, &data, planner->error));
    else if ((data = planner_alloc(planner, (int64_t)request.size, 1)))
        make_floats(&widening, data);
    return data;
}

View input_as(Planner *planner, const Value *value, ElementType type) {
    const float *known = type == OVR_F32 ? known_floats(planner, value) : NULL;
    if (known) {
        const Shape *shape = &planner_placement(planner, value)->tensor.shape;
        return planner_constant(planner, &(Tensor){OVR_F32, *shape, (void *)known});
    }
    const View view = planner_view(planner, value);
    if (view.type == type)
        return view;
    const AxisOrder order = order_of(&view);
    const Strides strides = order_strides(&order, &view.shape);
    return planner_view_as(planner, value, type, &strides);
}

View input_floats(Planner *planner, const Value *value) {
    return input_as(planner, value, OVR_F32);
}

View input_in_order(Planner *planner, const Value *value, const AxisOrder *order) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    const Strides strides = order_strides(order, &tensor->shape);
    if (!tensor->data)
        return planner_view_as(planner, value, OVR_F32, &strides);
    const View view = input_floats(planner, value);
    return view_has_strides(&view, &strides) ? view : copy_in_order(planner, &view, OVR_F32, order);
}

View input_contiguous(Planner *planner, const Value *value, int axis) {
    const View view = planner_view(planner, value);
    if (view_is_contiguous(&view, axis) && view.type == OVR_F32)
        return input_floats(planner, value);
    const AxisOrder order = order_with_innermost(order_of(&view), 1U << axis);
    return input_in_order(planner, value, &order);
}

View new_in_order(Planner *planner, ElementType type, const Shape *shape, const AxisOrder *order) {
    const Strides strides = order_strides(order, shape);
    return planner_new_view(planner, type, shape, &strides);
}

View copy_in_order(Planner *planner, const View *view, ElementType type, const AxisOrder *order) {
    const View copy = new_in_order(planner, type, &view->shape, order);
    lower_copy(planner, &copy, view);
    return copy;
}

// Where this input of a Concat lies in the output.
static View concat_part(Planner *planner, const Node *concat, int input, Placement *whole) {
    const int axis =
        axis_from_start(((const ConcatAttrs *)concat->attrs)->axis, whole->view.shape.rank);
    int64_t *starts = whole->part_starts;
    if (!starts) {
        starts = whole->part_starts = ARENA_NEW(planner->scratch, int64_t, concat->input_count);
        for (int i = 1; starts && i < concat->input_count; i++)
            starts[i] = starts[i - 1] +
                        planner_placement(planner, concat->inputs[i - 1])->tensor.shape.dims[axis];
    }
    if (!starts)
        planner_check(planner, NO_MEMORY(planner->error));
    return view_slice(&whole->view, axis, starts ? starts[input] : 0,
                      planner_placement(planner, concat->inputs[input])->tensor.shape.dims[axis]);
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
