#include "ops/elementwise.h"
#include "ops/fused.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

static bool bounds_are_ordered(const Match *match) {
    return match_number(match, "low", 0) <= match_number(match, "high", 0);
}

static Status set_bounds(const Match *match) {
    *(ClampAttrs *)match->root->attrs =
        (ClampAttrs){match_number(match, "low", 0), match_number(match, "high", 0)};
    return OVR_OK;
}

static bool clamps_to_six(const Match *match) {
    const ClampAttrs *bounds = match_attrs(match, "clamp");
    return bounds->min == 0 && bounds->max == 6;
}

static bool is_fusable(const Match *match) {
    return is_fusable_type(match->root->outputs[0].type);
}

static bool slope_is_at_most_one(const Match *match) {
    return match_number(match, "slope", 0) <= 1;
}

static Status set_threshold(const Match *match) {
    ((ThresholdAttrs *)match->root->attrs)->threshold = match_number(match, "threshold", 0);
    return OVR_OK;
}

#define SIXTH "0.16666667"
#define ERF "Erf(x / 1.41421356)"
#define CUBIC "(x + 0.044715 * Power(x, 3) | x + 0.044715 * x * x * x)"
#define TANH "Tanh(0.79788456 * " CUBIC " | 0.79788456 * x * (1 + 0.044715 * x * x))"

static const Rule RULES[] = {
    {"Maximum(x, 0)", "Relu(x)"},
    {"Minimum(Relu(x) | Maximum(x, $low), $high) | Relu(Minimum(x, $high)) |"
     "Maximum(Minimum(x, $high), $low)",
     "Clamp(x) min=0 max=0", bounds_are_ordered, set_bounds},
    {"Maximum(x, x * $slope)", "PRelu(x, slope)", slope_is_at_most_one},
    {"x * Convert(Greater(x, $threshold))", "ThresholdedRelu(x)", NULL, set_threshold},

    {"clamp:Clamp(x + 3) / 6", "HSigmoid(x)", clamps_to_six},
    {"HardSigmoid(x, " SIXTH ", 0.5)", "HSigmoid(x)", is_fusable},
    {"x * clamp:Clamp(x + 3) / 6", "HSwish(x)", clamps_to_six},
    {"x * HSigmoid(x)", "HSwish(x)"},

    {"x * Sigmoid(x) | x / (1 + Exp(Negative(x) | x * -1))", "Swish(x)"},
    {"x * Sigmoid(x * $beta) | x / (1 + Exp(Negative(x * $beta)))", "Swish(x, beta)"},
    {"x * Tanh(SoftPlus(x) | Log(1 + Exp(x)))", "Mish(x)"},

    {"x * 0.5 * (1 + " ERF ") | x * (0.5 + 0.5 * " ERF ")", "Gelu(x) approximation_mode=erf"},
    {"x * 0.5 * (1 + " TANH ")", "Gelu(x) approximation_mode=tanh"},
};

Status fuse_activations(Graph *graph, Error *error) {
    return apply_rules(graph, RULES, COUNT_OF(RULES), error);
}
