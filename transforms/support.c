#include "transforms/support.h"

#include "ops/infer.h"
#include "ops/normalization.h"
#include "ops/reduce.h"

#include <math.h>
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

// The axes of an MVN or a reduction, a bit for each, or none if they are not known.
static unsigned known_axes(const Node *node) {
    const Tensor in[] = {value_tensor(node->inputs[0]),
                         value_tensor(node->inputs[node->input_count - 1])};
    if (in[0].shape.rank < 1 || (node->input_count > 1 && !in[1].data))
        return 0;
    Error ignored; // a run will report it
    const OpCall call = {.node = node,
                         .attrs = node->attrs,
                         .in = in,
                         .in_count = node->input_count,
                         .error = &ignored};
    unsigned axes;
    return (node_is(node, "MVN") ? mvn_axes : reduce_axes)(&call, &axes) == OVR_OK ? axes : 0;
}

bool node_spans_axes_from(const Node *node, int first) {
    const unsigned axes = known_axes(node);
    return axes && axes == (1U << node->inputs[0]->shape.rank) - (1U << first);
}

bool node_permutation(const Node *node, Permutation *order) {
    if (!node_is(node, "Transpose"))
        return false;
    const Tensor listed = value_tensor(node->inputs[1]);
    const int rank = node->inputs[0]->shape.rank;
    if (rank == DYNAMIC || !listed.data)
        return false;
    const int64_t count = tensor_count(&listed); // none means the reverse
    if (count != 0 && count != rank)
        return false;
    Error ignored; // a run will report it
    unsigned seen = 0;
    *order = (Permutation){.rank = rank};
    for (int i = 0; i < rank; i++) {
        int axis = rank - 1 - i;
        if (count && axis_check(tensor_get_int(&listed, i), rank, &axis, &ignored) != OVR_OK)
            return false;
        order->axes[i] = axis;
        seen |= 1U << axis;
    }
    return seen == (1U << rank) - 1;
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

bool tensor_holds_codes(const Tensor *numbers, ElementType type) {
    for (int64_t i = numbers->type == type ? 0 : tensor_count(numbers); i-- > 0;) {
        const double number = tensor_get_float(numbers, i);
        if (number != rint(number) || number < type_lowest(type) || number > type_highest(type))
            return false;
    }
    return true;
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

Status add_constant_copy(Graph *graph, Node *before, ElementType type, Tensor numbers,
                         Value **value, Error *error) {
    Tensor elements;
    TRY(add_blank_constant(graph, before, type, numbers.shape, &elements, value, error));
    tensor_copy(&elements, 0, &numbers, 0, tensor_count(&numbers));
    return OVR_OK;
}
