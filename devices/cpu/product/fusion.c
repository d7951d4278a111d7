#include "devices/cpu/product/fusion.h"

#include "devices/cpu/elementwise/elementwise.h"
#include "ops/elementwise.h"
#include "ops/fused.h"
#include "transforms/epilogue.h"

static bool take_scale_shift(Planner *planner, Fusion *fusion, const Node *node, int axis) {
    const int64_t given = ((const ScaleShiftAttrs *)node->attrs)->axis;
    if (given != axis && given + planner_shape(planner, node->inputs[0])->rank != axis)
        return false;
    const float *shift = known_floats(planner, node->inputs[1]);
    const float *scale = node->input_count > 2 ? known_floats(planner, node->inputs[2]) : NULL;
    if (!shift || (node->input_count > 2 && !scale))
        return false;
    fusion->epilogue.shift = shift;
    fusion->epilogue.scale = scale;
    return true;
}

static bool take_residual(const Planner *planner, Fusion *fusion, const Value *residual) {
    if (!planner_is_ready(planner, residual) ||
        !shape_equal(planner_shape(planner, residual),
                     planner_shape(planner, &fusion->product->outputs[0])))
        return false;
    fusion->residual = residual;
    return true;
}

bool epilogue_take_activation(Planner *planner, const Node *node, int axis, Epilogue *epilogue) {
    Activation activation;
    if (activation_of(planner, node, &activation)) {
        // A step of its own can fill whole vectors.
        if (activation.kind != ACTIVATION_CLAMP &&
            planner_shape(planner, node->inputs[0])->dims[axis] <= NARROW_COLUMNS)
            return false;
        epilogue->activation = activation;
        return true;
    }
    if (!node_is(node, "PRelu"))
        return false;
    const Shape *data = planner_shape(planner, node->inputs[0]);
    const Shape slopes = prelu_align_slope(data, planner_shape(planner, node->inputs[1]));
    if (slopes.rank == data->rank && slopes.dims[axis] == data->dims[axis] &&
        shape_count(&slopes) == data->dims[axis])
        epilogue->slopes = known_floats(planner, node->inputs[1]);
    return epilogue->slopes != NULL;
}

Fusion fusion_find(Planner *planner, const Node *product, int axis) {
    Fusion fusion = {.product = product, .last = product};
    const EpilogueNodes nodes = epilogue_of(product);
    const Node *const chain[] = {nodes.scale_shift, nodes.add, nodes.activation};
    for (int i = 0; axis >= 0 && i < COUNT_OF(chain); i++) {
        const Node *node = chain[i];
        if (!node)
            continue;
        if (!planner_is_pending(planner, node) ||
            !(node == nodes.scale_shift ? take_scale_shift(planner, &fusion, node, axis)
              : node == nodes.add
                  ? take_residual(planner, &fusion, nodes.residual)
                  : epilogue_take_activation(planner, node, axis, &fusion.epilogue)))
            break;
        fusion.last = node;
    }
    return fusion;
}

Destination fusion_destination(Planner *planner, const Fusion *fusion, const AxisOrder *order) {
    Destination to = {
        .epilogue = fusion->epilogue, .product = fusion->product, .last = fusion->last};
    if (fusion->residual) {
        to.residual = input_in_order(planner, fusion->residual, order);
        to.output = new_in_order(planner, OVR_F32, &to.residual.shape, order);
    } else {
        to.output = output_in_order(planner, &fusion->last->outputs[0], order);
    }
    return to;
}

void fusion_absorb(Planner *planner, const Node *product, const Node *last) {
    for (const Node *node = product; node != last; node = node->outputs[0].uses->node)
        planner_absorb(planner, node);
    planner_absorb(planner, last);
}

void fusion_finish(Planner *planner, const Destination *destination) {
    fusion_absorb(planner, destination->product, destination->last);
    planner_place(planner, &destination->last->outputs[0], &destination->output);
}

StepOutput destination_use(Planner *planner, const Destination *destination) {
    return (StepOutput){planner_use(planner, &destination->output),
                        planner_use(planner, &destination->residual), destination->epilogue};
}

void destination_reuse_residual(Planner *planner, const Destination *destination, Ref input) {
    View residual;
    if (destination->residual.buffer && destination->residual.buffer != input.buffer &&
        view_reshape(&destination->residual, &destination->output.shape, &residual))
        planner_allow_overwrite(planner, &destination->output, &residual);
}
