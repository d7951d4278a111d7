// A product is linear, so that of codes - zero_point is that of the codes less that of the zero
// point. Both pad with zeros.
#include "ops/codes.h"
#include "transforms/int8/weights.h"

// The u8 that this value widens, or NULL.
static Value *codes_behind(const Value *value) {
    const Node *node = value->producer;
    return node_is(node, "Convert") && node->inputs[0]->type == OVR_U8 ? node->inputs[0] : NULL;
}

static bool are_unscaled(const IntegerWeights *weights) {
    for (int64_t i = 0; i < shape_count(&weights->channels); i++)
        if (weights->scales[i] != 1)
            return false;
    return true;
}

static Status add_sums(Graph *graph, Node *product, Value *codes, const Tensor *weights,
                       Value **sums, Error *error) {
    const bool convolves = node_is(product, "Convolution");
    const bool is_grouped = convolves && weights->shape.rank > codes->shape.rank;
    Value *inputs[PRODUCT_INPUTS] = {codes};
    Tensor zeros;
    Node *node;
    TRY(graph_add_constant(graph, product, weights->type, weights, &inputs[PRODUCT_WEIGHTS],
                           error));
    TRY(add_blank_constant(graph, product, OVR_U8, SHAPE(is_grouped ? weights->shape.dims[0] : 1),
                           &zeros, &inputs[PRODUCT_ZERO_POINTS], error));
    TRY(add_op_with_attrs(graph, product, convolves ? "IntegerConvolution" : "IntegerMatMul",
                          product->attrs, inputs, PRODUCT_INPUTS, &node, error));
    *sums = node->outputs;
    return OVR_OK;
}

// The zero point in place of every code of a convolution, or of one row of a MatMul.
static Status spread(Graph *graph, Node *product, Value *codes, int64_t depth, Value **zero_point,
                     Error *error) {
    Value *inputs[] = {*zero_point, NULL};
    Node *node;
    if (node_is(product, "Convolution")) {
        TRY(graph_add_op(graph, product, "ShapeOf-3", &codes, 1, &node, error));
        inputs[1] = node->outputs;
    } else {
        TRY(add_constant_copy(graph, product, OVR_I64, (Tensor){OVR_I64, SHAPE(1), &depth},
                              &inputs[1], error));
    }
    TRY(graph_add_op(graph, product, "Broadcast-3", inputs, COUNT_OF(inputs), &node, error));
    *zero_point = node->outputs;
    return OVR_OK;
}

Status lower_whole_product(Graph *graph, Node *product, Arena *scratch, Error *error) {
    const Node *source = product->inputs[0]->producer;
    if (!node_is(source, "Subtract"))
        return OVR_OK;
    Value *codes = codes_behind(source->inputs[0]);
    Value *zero_point = codes_behind(source->inputs[1]);
    if (!codes || !zero_point || codes->shape.rank < 1 ||
        !(shape_equal(&zero_point->shape, &SCALAR_SHAPE) ||
          shape_equal(&zero_point->shape, &SHAPE(1))))
        return OVR_OK;
    IntegerWeights weights;
    TRY(read_integer_weights(graph, product, scratch, &weights, error));
    if (!weights.integers.data || !are_unscaled(&weights))
        return OVR_OK;
    const int64_t depth = tensor_count(&weights.integers) / shape_count(&weights.channels);
    Value *terms[2];
    TRY(spread(graph, product, codes, depth, &zero_point, error));
    TRY(add_sums(graph, product, codes, &weights.integers, &terms[0], error));
    TRY(add_sums(graph, product, zero_point, &weights.integers, &terms[1], error));
    return node_rewrite(graph, product, "Subtract-1", terms, COUNT_OF(terms), error);
}
