// Finds weights that are stored as (codes - zero points) * scales. This runs before constants are
// folded, which would multiply them out, so it looks through conversions and reshapes itself.
#include "ops/compressed.h"
#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "transforms/passes.h"
#include "transforms/support.h"

enum { FEWEST_COLUMNS = 8 };

// How many blocks `shared` has along axes [begin, end) of `whole`, or 0 if they are not runs.
static int64_t count_blocks(const Shape *whole, const Shape *shared, int begin, int end) {
    int64_t blocks = 1;
    bool repeats = false;
    for (int axis = begin; axis < end; axis++) {
        const int own = axis - (whole->rank - shared->rank);
        const int64_t dim = own < 0 ? 1 : shared->dims[own];
        if (repeats && dim != 1)
            return 0;
        repeats |= dim != whole->dims[axis];
        blocks *= dim;
    }
    return blocks;
}

// An operand that broadcasts to `whole`, as a matrix of blocks for when that is reshaped to `rows`.
static bool read_blocks(const Value *operand, const Shape *whole, int64_t rows, Tensor *blocks) {
    const Value *constant = value_origin(operand);
    if (!value_is_constant(constant))
        return false;
    for (int split = 0; split <= whole->rank; split++) {
        if (shape_product(whole, 0, split) != rows)
            continue;
        *blocks = value_tensor(constant);
        blocks->shape = SHAPE(count_blocks(whole, &operand->shape, 0, split),
                              count_blocks(whole, &operand->shape, split, whole->rank));
        return tensor_count(blocks) > 0;
    }
    return false;
}

// If `data` is made by this op from a tensor of the same shape and a constant, moves on to that
// tensor and gives the constant.
static bool take_operand(const Value **data, const char *op, int64_t rows, Tensor *operand) {
    const Node *node = (*data)->producer;
    if (!node_is(node, op) || !is_fusable_type((*data)->type) ||
        ((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD)
        return false;
    for (int i = 0; i < (node->op->flags & OP_COMMUTATIVE ? 2 : 1); i++) {
        if (shape_equal(&node->inputs[i]->shape, &(*data)->shape) &&
            read_blocks(node->inputs[!i], &(*data)->shape, rows, operand)) {
            *data = value_origin(node->inputs[i]);
            return true;
        }
    }
    return false;
}

static bool find_weights(const Value *matrix, Compressed *weights) {
    static const float ONE = 1;
    static const uint8_t ZERO = 0;
    if (matrix->shape.rank != 2 || !shape_is_static(&matrix->shape) ||
        shape_count(&matrix->shape) == 0 || !is_fusable_type(matrix->type))
        return false;
    *weights = (Compressed){.scales = {OVR_F32, SHAPE(1, 1), (void *)&ONE},
                            .zero_points = {OVR_U8, SHAPE(1, 1), (void *)&ZERO}};
    const int64_t rows = matrix->shape.dims[0];
    const Value *data = value_origin(matrix);
    Tensor operand;
    if (take_operand(&data, "Multiply", rows, &operand))
        weights->scales = operand;
    const bool is_shifted = take_operand(&data, "Subtract", rows, &operand);
    if (is_shifted)
        weights->zero_points = operand;
    if (!value_is_constant(data) || !type_is_float(weights->scales.type))
        return false;
    weights->codes = (Tensor){data->stored_type, matrix->shape, (void *)data->data};
    return type_bits(data->stored_type) <= 8 &&
           (type_is_integer(data->stored_type)
                ? tensor_holds_codes(&weights->zero_points, data->stored_type)
                : type_is_float(data->stored_type) && !is_shifted);
}

static Status rewrite(Graph *graph, Node *node, const char *op, Value *input, Compressed weights,
                      Error *error) {
    const ElementType type = node->outputs[0].type;
    if (type_is_float(weights.zero_points.type)) {
        const Tensor floats = weights.zero_points;
        weights.zero_points.type = weights.codes.type;
        TRY(tensor_allocate(&weights.zero_points, graph->arena, error));
        tensor_copy(&weights.zero_points, 0, &floats, 0, tensor_count(&floats));
    }
    Value *inputs[COMPRESSED_INPUTS] = {input};
    TRY(graph_add_constant(graph, node, weights.codes.type, &weights.codes,
                           &inputs[COMPRESSED_CODES], error));
    TRY(graph_add_constant(graph, node, type, &weights.scales, &inputs[COMPRESSED_SCALES], error));
    TRY(graph_add_constant(graph, node, weights.zero_points.type, &weights.zero_points,
                           &inputs[COMPRESSED_ZERO_POINTS], error));
    return node_rewrite(graph, node, op, inputs, COMPRESSED_INPUTS, error);
}

static Status keep_product(Graph *graph, Node *node, Error *error) {
    const MatMulAttrs *attrs = node->attrs;
    Compressed weights;
    if (attrs->transpose_a || !find_weights(node->inputs[1], &weights) ||
        weights.codes.shape.dims[!attrs->transpose_b] < FEWEST_COLUMNS ||
        (type_is_float(weights.codes.type) && type_bits(weights.codes.type) != 4) ||
        !compressed_group(&weights, attrs->transpose_b))
        return OVR_OK;
    return rewrite(graph, node,
                   attrs->transpose_b ? "CompressedMatMul transpose_b=true" : "CompressedMatMul",
                   node->inputs[0], weights, error);
}

static Status keep_table(Graph *graph, Node *node, Error *error) {
    const GatherAttrs *attrs = node->attrs;
    const Tensor axis = value_tensor(node->inputs[2]);
    Compressed weights;
    if (attrs->batch_dims != 0 || !axis.data || !find_weights(node->inputs[0], &weights) ||
        axis_from_start(tensor_get_int(&axis, 0), 2) != 0)
        return OVR_OK;
    return rewrite(graph, node,
                   attrs->wraps_negative ? "CompressedGather"
                                         : "CompressedGather wraps_negative=false",
                   node->inputs[1], weights, error);
}

Status keep_compressed(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next) {
        if (node_is(node, "MatMul"))
            TRY(keep_product(graph, node, error));
        else if (node_is(node, "Gather"))
            TRY(keep_table(graph, node, error));
    }
    return OVR_OK;
}
