#include "ops/attention.h"
#include "ops/matmul.h"
#include "ops/normalization.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

#include <math.h>

static double total_scale(const Match *match) {
    return match_number(match, "q_factor", 1) / match_number(match, "q_divisor", 1) *
           match_number(match, "k_factor", 1) / match_number(match, "k_divisor", 1) *
           match_number(match, "factor", 1) / match_number(match, "divisor", 1);
}

static bool scale_is_ordinary(const Match *match) {
    return isnormal((float)total_scale(match));
}

// A second consumer would have the scores computed twice.
static bool scores_are_private(const Match *match) {
    const Node *node = match_value(match, "dots")->producer;
    while (node && node != match->root)
        node = value_sole_consumer(&node->outputs[0]);
    return node;
}

// The op ignores a scalar mask, and does not let one add queries or keys.
static bool mask_fits(const Value *mask, const Shape *scores) {
    const int rank = mask->shape.rank;
    for (int i = 1; i <= 2 && i <= rank; i++)
        if (scores->dims[scores->rank - i] == 1 && mask->shape.dims[rank - i] != 1)
            return false;
    return rank > 0;
}

// With constant keys or values, these are two dense layers, which run faster as such.
static bool are_computed_matrices(const Match *match) {
    const Value *k = match_value(match, "k");
    const Value *v = match_value(match, "v");
    return match_value(match, "q")->shape.rank >= 2 && k->shape.rank >= 2 && v->shape.rank >= 2 &&
           !value_is_constant(k) && !value_is_constant(v) && is_fusable_type(v->type);
}

static bool is_attention(const Match *match) {
    const int64_t axis = ((const SoftmaxAttrs *)match_attrs(match, "weights"))->axis;
    const Value *mask = match_value(match, "mask");
    return are_computed_matrices(match) &&
           !((const MatMulAttrs *)match->root->attrs)->transpose_a &&
           (axis == -1 || axis == match_value(match, "weights")->shape.rank - 1) &&
           (!mask || mask_fits(mask, &match_value(match, "dots")->shape)) &&
           scores_are_private(match) && scale_is_ordinary(match);
}

static Status transpose_matrices(const Match *match, Value **value) {
    const int rank = (*value)->shape.rank;
    Value *inputs[2] = {*value};
    Tensor order;
    TRY(add_blank_constant(match->graph, match->root, OVR_I64, SHAPE(rank), &order, &inputs[1],
                           match->error));
    for (int axis = 0; axis < rank - 2; axis++)
        tensor_set_int(&order, axis, axis);
    tensor_set_int(&order, rank - 2, rank - 1);
    tensor_set_int(&order, rank - 1, rank - 2);
    Node *transpose;
    TRY(graph_add_op(match->graph, match->root, "Transpose", inputs, 2, &transpose, match->error));
    *value = &transpose->outputs[0];
    return OVR_OK;
}

static Status add_scalar(const Match *match, double number, Value **value) {
    return add_constant_copy(match->graph, match->root, match->root->outputs[0].type,
                             (Tensor){OVR_F64, SCALAR_SHAPE, &number}, value, match->error);
}

static Status make_attention(const Match *match) {
    const MatMulAttrs *dots = match_attrs(match, "dots");
    const MatMulAttrs *mix = match->root->attrs;
    const bool transposed[] = {dots->transpose_a, !dots->transpose_b, mix->transpose_b};
    Value *inputs[ATTENTION_SCALE + 1] = {match_value(match, "q"), match_value(match, "k"),
                                          match_value(match, "v"), match_value(match, "mask")};
    for (int i = 0; i < COUNT_OF(transposed); i++)
        if (transposed[i])
            TRY(transpose_matrices(match, &inputs[i]));
    if (!inputs[ATTENTION_MASK])
        TRY(add_scalar(match, 0, &inputs[ATTENTION_MASK]));
    TRY(add_scalar(match, total_scale(match), &inputs[ATTENTION_SCALE]));
    return node_rewrite(match->graph, match->root, "ScaledDotProductAttention", inputs,
                        COUNT_OF(inputs), match->error);
}

static bool has_scaled_operand(const Match *match) {
    Value *const *inputs = match->root->inputs;
    return (inputs[ATTENTION_QUERY] != match_value(match, "q") ||
            inputs[ATTENTION_KEY] != match_value(match, "k")) &&
           scale_is_ordinary(match);
}

static Status absorb_scales(const Match *match) {
    Value *scale;
    TRY(add_scalar(match, total_scale(match), &scale));
    Value *inputs[] = {match_value(match, "q"), match_value(match, "k"), match_value(match, "v"),
                       match_value(match, "mask"), scale};
    return node_replace_inputs(match->graph, match->root, inputs, COUNT_OF(inputs), match->error);
}

#define OPERANDS "q * $q_factor | q / $q_divisor | q, k * $k_factor | k / $k_divisor | k"
#define DOTS "dots:MatMul(" OPERANDS ")"
#define SCORES "(" DOTS " * $factor | " DOTS " / $divisor | " DOTS ")"

static const Rule RULES[] = {
    {"MatMul(weights:Softmax(" SCORES " | " SCORES " + mask), v)", NULL, is_attention,
     make_attention},
    {"ScaledDotProductAttention(" OPERANDS ", v, mask, $factor)", NULL, has_scaled_operand,
     absorb_scales},
};

Status fuse_attention(Graph *graph, Error *error) {
    return apply_rules(graph, RULES, COUNT_OF(RULES), error);
}
