#include "devices/cpu/int8/stage_search.h"

#include "ops/codes.h"

View input_items(Planner *planner, const Value *value) {
    const View view = planner_view(planner, value);
    return view.type == OVR_U8 ? view : input_floats(planner, value);
}

View input_items_in(Planner *planner, const Value *value, const AxisOrder *order) {
    const View view = input_items(planner, value);
    if (order->rank == 0 || view_is_contiguous(&view, order->axes[order->rank - 1]))
        return view;
    const Strides strides = order_strides(order, &view.shape);
    return view.type == OVR_U8 ? planner_view_as(planner, value, OVR_U8, &strides)
                               : input_in_order(planner, value, order);
}

static const Tensor *tensor_of(const Planner *planner, const Value *value) {
    return &planner_placement(planner, value)->tensor;
}

bool feeds_resize(const Planner *planner, const Node *rescale) {
    const Node *next = value_sole_consumer(rescale->outputs);
    return next && node_is(next, "Interpolate") && next->inputs[0] == rescale->outputs &&
           planner_is_pending(planner, next) &&
           tensor_count(tensor_of(planner, next->outputs)) >
               tensor_count(tensor_of(planner, rescale->outputs)) &&
           rescale->input_count == RESCALE_Y && rescale->inputs[RESCALE_X]->type == OVR_U8 &&
           rescale->outputs[0].type != OVR_U8;
}

static bool take_rescale(Planner *planner, FoundStages *found, const Node *node, int axis,
                         Stage *stage) {
    const RescaleAttrs *attrs = node->attrs;
    const Tensor *output = tensor_of(planner, node->outputs);
    const Value *y = node->input_count > RESCALE_Y ? node->inputs[RESCALE_Y] : NULL;
    Rescaling how = {known_floats(planner, node->inputs[RESCALE_SCALE]),
                     known_floats(planner, node->inputs[RESCALE_SHIFT]),
                     y ? known_floats(planner, node->inputs[RESCALE_Y_SCALE]) : NULL,
                     tensor_count(tensor_of(planner, node->inputs[RESCALE_SCALE])) == 1,
                     attrs->low,
                     attrs->high};
    if (!how.scale || !how.shift || (!how.repeats && attrs->axis != axis) ||
        (y && (found->residual || !how.y_scale || !planner_is_ready(planner, y))))
        return false;
    // Only a step of its own can broadcast.
    if (node != found->first && y &&
        (!shape_equal(&tensor_of(planner, y)->shape, &output->shape) ||
         !shape_equal(&tensor_of(planner, node->inputs[RESCALE_X])->shape, &output->shape)))
        return false;
    found->residual = y ? y : found->residual;
    stage->rescaling = how;
    stage->type = item_type_of(output->type);
    return true;
}

static const Node *next_node(const Planner *planner, const Node *node) {
    const Node *next = value_sole_consumer(node->outputs);
    return next && planner_is_pending(planner, next) && next->inputs[0] == node->outputs ? next
                                                                                         : NULL;
}

// Starting at `node`.
static bool take_stage(Planner *planner, FoundStages *found, const Node *node, int axis) {
    Stage stage = idle_stage();
    Epilogue epilogue = {0};
    const int count = found->stages.count;
    const Node *last = NULL;
    if (count > 0 && axis >= 0 && found->stages.list[count - 1].type == ITEM_FLOAT &&
        epilogue_take_activation(planner, node, axis, &epilogue)) {
        stage.activation = epilogue.activation;
        stage.slopes = epilogue.slopes;
        last = node;
        node = next_node(planner, node);
    }
    if (node && node_is(node, "Rescale") &&
        (node == found->first || !feeds_resize(planner, node)) &&
        take_rescale(planner, found, node, axis, &stage))
        last = node;
    if (!last)
        return false;
    found->stages.list[found->stages.count++] = stage;
    found->last = last;
    return true;
}

FoundStages stages_find(Planner *planner, const Node *node, int axis) {
    FoundStages found = {.first = node, .last = node};
    const Node *next = node_is(node, "Rescale") ? node : next_node(planner, node);
    while (next && found.stages.count < MOST_STAGES && take_stage(planner, &found, next, axis))
        next = next_node(planner, found.last);
    return found;
}

Destination stages_destination(Planner *planner, const FoundStages *found, const AxisOrder *order) {
    Destination to = {.product = found->first, .last = found->last};
    if (found->residual)
        to.residual = input_items_in(planner, found->residual, order);
    to.output = output_in_order(planner, found->last->outputs, order);
    return to;
}
