#include "transforms/support.h"

#include "ops/infer.h"

#include <string.h>

bool node_is_any(const Node *node, const char *op_names) {
    const char *name = node->op->name;
    const size_t length = strlen(name);
    for (const char *at = op_names; (at = strstr(at, name)); at += length)
        if ((at == op_names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool node_is_product(const Node *node) {
    return node_is_any(node, "Convolution BinaryConvolution Deconvolution MatMul CompressedMatMul");
}

bool node_has_constant_operands(const Node *node) {
    for (int i = 1; i < node->input_count; i++)
        if (!value_is_constant(node->inputs[i]))
            return false;
    return true;
}

bool node_has_known_operands(const Node *node) {
    for (int i = 1; i < node->input_count; i++)
        if (!node->inputs[i]->data)
            return false;
    return true;
}

bool node_only_reshapes(const Node *node) {
    return node_is_any(node, "Reshape Squeeze Unsqueeze Identity");
}

static bool is_exact_conversion(const Node *node) {
    const ElementType from = node->inputs[0]->type;
    const ElementType to = node->outputs[0].type;
    if (!is_fusable_type(to) || type_bits(to) < 16)
        return false;
    return type_bits(from) <= 8 || (is_fusable_type(from) && (to == OVR_F32 || to == from));
}

const Value *value_origin(const Value *value) {
    for (int i = 0; i < LONGEST_DETOUR; i++) {
        const Node *node = value->producer;
        if (!shape_is_static(&value->shape) ||
            !(node_only_reshapes(node) || (node_is(node, "Convert") && is_exact_conversion(node))))
            break;
        value = node->inputs[0];
    }
    return value;
}

Status add_op_with_attrs(Graph *graph, Node *before, const char *op, const void *attrs,
                         Value *const *inputs, int count, Node **node, Error *error) {
    const NodeSpec spec = {.name = before->name,
                           .line = before->line,
                           .spelling = {.type = op},
                           .inputs = inputs,
                           .input_count = count,
                           .before = before};
    TRY(graph_declare_node(graph, &spec, node, error));
    memcpy((*node)->attrs, attrs, (*node)->op->attrs_size);
    return node_infer(graph, *node, error);
}

void node_bypass(Graph *graph, Node *node, Value *replacement) {
    value_replace_uses(&node->outputs[0], replacement);
    graph_prune(graph, node);
}

Status node_replace_inputs(Graph *graph, Node *node, Value *const *inputs, int count,
                           Error *error) {
    const Node old = *node;
    TRY(node_set_inputs(graph, node, inputs, count, error));
    for (int i = 0; i < old.input_count; i++)
        graph_prune(graph, old.inputs[i]->producer);
    return OVR_OK;
}

void *node_unshare_attrs(Graph *graph, Node *node) {
    void *attrs = arena_copy(graph->arena, node->attrs, 1, node->op->attrs_size);
    if (attrs)
        node->attrs = attrs;
    return attrs;
}

double constant_at(const Value *constant, int64_t index) {
    const Tensor elements = value_tensor(constant);
    return tensor_get_float(&elements, tensor_count(&elements) == 1 ? 0 : index);
}

bool constant_fits(const Value *operand, const Shape *data) {
    const Shape *shape = &operand->shape;
    if (!value_is_constant(operand) || shape->rank > max_i64(data->rank, 0))
        return false;
    for (int i = 1; i <= shape->rank; i++) {
        const int64_t dim = shape->dims[shape->rank - i];
        if (dim != 1 && dim != data->dims[data->rank - i])
            return false;
    }
    return true;
}

int constant_axis(const Value *operand, const Shape *data) {
    if (!constant_fits(operand, data))
        return NO_SINGLE_AXIS;
    const Shape *shape = &operand->shape;
    int axis = EVERY_AXIS;
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] != 1)
            axis = axis == EVERY_AXIS ? data->rank - shape->rank + i : NO_SINGLE_AXIS;
    return axis;
}

Status add_blank_constant(Graph *graph, Node *before, ElementType type, Shape shape,
                          Tensor *elements, Value **value, Error *error) {
    *elements = (Tensor){type_computed_in(type, OVR_F32), shape, NULL};
    TRY(tensor_allocate(elements, graph->arena, error));
    return graph_add_constant(graph, before, type, elements, value, error);
}
