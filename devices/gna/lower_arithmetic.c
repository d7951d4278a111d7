// Add, Subtract, Multiply and Divide, as diagonal layers. The hardware cannot broadcast, so each
// layer gets its own tiled copy of a constant.
#include "core/strides.h"
#include "devices/gna/lowering.h"
#include "transforms/support.h"

static void broadcast(const Tensor *from, Tensor to) {
    const Strides dense = strides_dense(&to.shape);
    const Strides spread = strides_dense_broadcast(&from->shape, &to.shape);
    strided_copy(&to, &dense, from, &spread, &to.shape);
}

static float *tile(GnaLowering *lowering, const Value *constant, const Shape *shape) {
    float *tiled = gna_new_weights(lowering->circuit, gna_padded(shape_count(shape)));
    const Tensor elements = value_tensor(constant);
    if (tiled)
        broadcast(&elements, (Tensor){OVR_F32, *shape, tiled});
    return tiled;
}

static GnaWire operand(GnaLowering *lowering, const Value *value, const Shape *shape) {
    const Tensor own = {OVR_I64, value->shape, (void *)gna_wires_of(lowering, value)};
    GnaWire *wires = gna_new_wires(lowering, shape_count(shape));
    if (wires)
        broadcast(&own, (Tensor){OVR_I64, *shape, wires});
    return gna_gather(lowering, wires, (int)shape_count(shape));
}

static void with_constant(GnaLowering *lowering, const Node *node, const Value **result,
                          GnaLayer *layer) {
    const Shape *shape = &node->outputs[0].shape;
    const bool is_second = value_is_constant(node->inputs[1]);
    const bool subtracts = node_is(node, "Subtract");
    float *constant = tile(lowering, node->inputs[is_second], shape);
    for (int64_t i = 0; constant && i < shape_count(shape); i++) {
        if (node_is(node, "Divide"))
            constant[i] = 1 / constant[i];
        else if (subtracts && is_second)
            constant[i] = -constant[i];
    }
    layer->input = operand(lowering, node->inputs[!is_second], shape);
    if (node_is_any(node, "Multiply Divide")) {
        const Value *bias = gna_take_bias(lowering, result, EVERY_AXIS);
        layer->weights = constant;
        layer->biases = bias ? tile(lowering, bias, shape) : NULL;
    } else {
        layer->weights = gna_uniform_weights(lowering->circuit, layer->primitive.inputs,
                                             subtracts && !is_second ? -1 : 1);
        layer->biases = constant;
    }
}

static void with_signals(GnaLowering *lowering, const Node *node, GnaLayer *layer) {
    const GnaWire a = operand(lowering, node->inputs[0], &node->outputs[0].shape);
    const GnaWire b = operand(lowering, node->inputs[1], &node->outputs[0].shape);
    const GnaSignal *second = &lowering->circuit->signals[b.signal];
    const bool swaps = node_is(node, "Add") && second->is_wide && !second->is_product;
    layer->input = swaps ? a : b;
    if (node_is(node, "Multiply")) {
        layer->factor = a;
        return;
    }
    layer->addend = swaps ? b : a;
    layer->weights = gna_uniform_weights(lowering->circuit, layer->primitive.inputs,
                                         node_is(node, "Add") ? 1 : -1);
}

void gna_lower_arithmetic(GnaLowering *lowering, const Node *node) {
    const Value *result = &node->outputs[0];
    const int64_t count = shape_count(&result->shape);
    GnaLayer layer = {gna_diagonal(node->name, count)};
    if (value_is_constant(node->inputs[0]) || value_is_constant(node->inputs[1]))
        with_constant(lowering, node, &result, &layer);
    else
        with_signals(lowering, node, &layer);
    lowering->wires[result->id] =
        gna_wires_from(lowering, gna_append_layer(lowering->circuit, layer), count);
}
