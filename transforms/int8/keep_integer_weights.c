#include "transforms/int8/passes.h"
#include "transforms/int8/rescale.h"
#include "transforms/int8/weights.h"

static bool is_quantized(const Value *value) {
    for (int i = 0; i < LONGEST_DETOUR; i++, value = value->producer->inputs[0]) {
        const Node *node = value->producer;
        if (node_is(node, "FakeQuantize") || value->type == OVR_U8 || value->type == OVR_I8)
            return true;
        if (!moves_codes(node) && !node_is_any(node, "Convert Pad") &&
            !(node_is_any(node, "Multiply Subtract") &&
              value_is_constant(value_origin(node->inputs[1]))))
            break;
    }
    return false;
}

static Status hold(Graph *graph, Node *product, Arena *scratch, Error *error) {
    IntegerWeights weights;
    TRY(read_integer_weights(graph, product, scratch, &weights, error));
    const Tensor *integers = &weights.integers;
    if (!integers->data)
        return OVR_OK;
    Value *inputs[3];
    Tensor zero;
    Node *held;
    TRY(graph_add_constant(graph, product, integers->type, integers, &inputs[0], error));
    TRY(add_constant_copy(graph, product, product->inputs[1]->type,
                          (Tensor){OVR_F64, weights.channels, (void *)weights.scales}, &inputs[1],
                          error));
    TRY(add_blank_constant(graph, product, integers->type, SCALAR_SHAPE, &zero, &inputs[2], error));
    TRY(graph_add_op(graph, product, "Dequantize", inputs, COUNT_OF(inputs), &held, error));
    held->hints |= HINT_UNFOLDED;
    return node_replace_inputs(graph, product, (Value *[]){product->inputs[0], held->outputs}, 2,
                               error);
}

Status keep_integer_weights(Graph *graph, Error *error) {
    Arena scratch = {0};
    Status status = OVR_OK;
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next) {
        if (!node_is_any(node, "Convolution MatMul"))
            continue;
        arena_reset(&scratch);
        if (node->outputs[0].type == OVR_I32)
            status = lower_whole_product(graph, node, &scratch, error);
        else if (is_fusable_type(node->outputs[0].type) && is_quantized(node->inputs[0]))
            status = hold(graph, node, &scratch, error);
    }
    arena_free(&scratch);
    return status;
}
