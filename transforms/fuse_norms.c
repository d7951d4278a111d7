#include "ops/fused.h"
#include "ops/normalization.h"
#include "ops/reduce.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

static bool spans_last_axis(const Node *node) {
    return node_spans_axes_from(node, node->inputs[0]->shape.rank - 1);
}

static bool standardizes(const Match *match) {
    const MvnAttrs *attrs = match_attrs(match, "mvn");
    return attrs->normalize_variance && attrs->epsilon_inside_sqrt &&
           is_fusable_type(match->root->outputs[0].type);
}

// ---- GroupNormalization ----

static int dynamic_dims(const Shape *shape) {
    int count = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        count += shape->dims[axis] == DYNAMIC;
    return count;
}

// Whether the first Reshape makes [N, groups, ...] of [N, channels, ...].
static bool splits_into_groups(const Match *match) {
    const Shape *whole = &match_value(match, "x")->shape;
    const Shape *split = &match_value(match, "grouped")->shape;
    if (whole->rank < 2 || split->rank < 3 || whole->dims[0] != split->dims[0] ||
        whole->dims[1] < 1 || whole->dims[1] > MOST_CHANNELS || split->dims[1] < 1 ||
        whole->dims[1] % split->dims[1] != 0)
        return false;
    const Value *dims = match_value(match, "split_dims");
    const int64_t sample = shape_product(whole, 1, whole->rank);
    return whole->dims[0] != DYNAMIC || (dims->data && constant_at(dims, 0) == 0) ||
           (sample != DYNAMIC && sample == shape_product(split, 1, split->rank));
}

static bool restores_shape(const Match *match) {
    const Value *x = match_value(match, "x");
    const Node *dims = match_value(match, "dims")->producer;
    return (node_is(dims, "ShapeOf") && dims->inputs[0] == x) ||
           (shape_equal(&x->shape, &match->root->outputs[0].shape) && dynamic_dims(&x->shape) <= 1);
}

static bool is_absent_or_per_group(const Match *match, const char *name) {
    const Value *operand = match_value(match, name);
    const int axis = operand ? constant_axis(operand, &match_value(match, "grouped")->shape) : 1;
    return axis == 1 || axis == EVERY_AXIS;
}

static bool is_group_norm(const Match *match) {
    return standardizes(match) && splits_into_groups(match) && restores_shape(match) &&
           node_spans_axes_from(match_value(match, "mvn")->producer, 2) &&
           is_absent_or_per_group(match, "scale") && is_absent_or_per_group(match, "shift");
}

// That is a group norm with a group for each channel.
static bool is_instance_norm(const Match *match) {
    const Shape *shape = &match_value(match, "x")->shape;
    return standardizes(match) && shape->rank > 3 && shape->dims[1] >= 1 &&
           shape->dims[1] <= MOST_CHANNELS && node_spans_axes_from(match->root, 2);
}

static int64_t group_count(const Match *match) {
    return match_value(match, "mvn")->shape.dims[1];
}

static Status spread_over_channels(const Match *match, const char *name, double fallback,
                                   Value **vector) {
    const int64_t channels = match_value(match, "x")->shape.dims[1];
    const int64_t group_size = channels / group_count(match);
    const Value *per_group = match_value(match, name);
    Tensor elements;
    TRY(add_blank_constant(match->graph, match->root, OVR_F32, SHAPE(channels), &elements, vector,
                           match->error));
    for (int64_t i = 0; i < channels; i++)
        tensor_set_float(&elements, i,
                         per_group ? constant_at(per_group, i / group_size) : fallback);
    return OVR_OK;
}

static Status make_group_norm(const Match *match) {
    Value *inputs[3] = {match_value(match, "x")};
    TRY(spread_over_channels(match, "scale", 1, &inputs[1]));
    TRY(spread_over_channels(match, "shift", 0, &inputs[2]));
    TRY(node_rewrite(match->graph, match->root, "GroupNormalization num_groups=1 epsilon=0", inputs,
                     3, match->error));
    match->root->outputs[0].shape = inputs[0]->shape; // of which the Reshape may have known less
    *(GroupNormAttrs *)match->root->attrs = (GroupNormAttrs){
        group_count(match), ((const MvnAttrs *)match_attrs(match, "mvn"))->epsilon};
    return OVR_OK;
}

// ---- RMSNorm and LayerNorm ----

static bool is_absent_or_row_mean(const Value *mean) {
    return !mean || (((const ReduceAttrs *)mean->producer->attrs)->keep_dims &&
                     spans_last_axis(mean->producer));
}

static bool averages_rows(const Match *match) {
    return is_absent_or_row_mean(match_value(match, "mean")) &&
           is_absent_or_row_mean(match_value(match, "power"));
}

static bool standardizes_rows(const Match *match) {
    return standardizes(match) && spans_last_axis(match_value(match, "mvn")->producer);
}

static double matched_epsilon(const Match *match) {
    if (match_value(match, "mvn"))
        return ((const MvnAttrs *)match_attrs(match, "mvn"))->epsilon;
    if (match_value(match, "rms"))
        return ((const NormAttrs *)match_attrs(match, "rms"))->epsilon;
    return match_number(match, "epsilon", 0);
}

static Status set_epsilon(const Match *match) {
    ((NormAttrs *)match->root->attrs)->epsilon = matched_epsilon(match);
    return OVR_OK;
}

// For a gain that is applied before the division.
static Status make_norm_then_gain(const Match *match) {
    Value *x = match_value(match, "x");
    Node *norm;
    TRY(graph_add_op(match->graph, match->root, "RMSNorm", &x, 1, &norm, match->error));
    ((NormAttrs *)norm->attrs)->epsilon = matched_epsilon(match);
    return node_rewrite(match->graph, match->root, "Multiply",
                        (Value *[]){&norm->outputs[0], match_value(match, "gain")}, 2,
                        match->error);
}

#define GROUPED "grouped:Reshape(x, split_dims)"
#define GROUP_MVN "mvn:(MVN(" GROUPED ", axes) | MVN(" GROUPED "))"
#define MEAN "mean:ReduceMean(x, axes)"
#define OVER_ROOT(dividend, square)                                                                \
    dividend " / Sqrt(power:ReduceMean(" square ", power_axes) + $epsilon) | " dividend            \
             " * Power(power:ReduceMean(" square ", power_axes) + $epsilon, -0.5)"

static const Rule FIRST_RULES[] = {
    {"Reshape(" GROUP_MVN " | " GROUP_MVN " * scale + shift, dims)", NULL, is_group_norm,
     make_group_norm},
    {OVER_ROOT("x", "Power(x, 2) | x * x"), "RMSNorm(x)", averages_rows, set_epsilon},
    {OVER_ROOT("x * gain", "Power(x, 2) | x * x"), NULL, averages_rows, make_norm_then_gain},
};

// These come second, as they would take the MVN of a group norm, and look for what the first make.
static const Rule SECOND_RULES[] = {
    {"mvn:(MVN(x, axes) | MVN(x))", "LayerNorm(x)", standardizes_rows, set_epsilon},
    {"mvn:(MVN(x, axes) | MVN(x))", NULL, is_instance_norm, make_group_norm},
    {"rms:RMSNorm(x - " MEAN ")", "LayerNorm(x)", averages_rows, set_epsilon},
    {OVER_ROOT("(x - " MEAN ")", "SquaredDifference(x, " MEAN ")"), "LayerNorm(x)", averages_rows,
     set_epsilon},
};

Status fuse_norms(Graph *graph, Error *error) {
    TRY(apply_rules(graph, FIRST_RULES, COUNT_OF(FIRST_RULES), error));
    return apply_rules(graph, SECOND_RULES, COUNT_OF(SECOND_RULES), error);
}
