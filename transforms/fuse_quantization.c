#include "ops/quantize.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

#include <math.h>

// In steps. Limits that were rounded to f32 put the zero point of a byte about this far off.
static const double ZERO_POINT_TOLERANCE = 1e-4;

static bool is_quantized_type(ElementType type) {
    return type_is_integer(type) && type_bits(type) <= 8;
}

// ---- Quantize ----

typedef struct Grid {
    double scale, zero_point;
} Grid;

static Grid grid_at(const Match *match, int64_t index) {
    const ElementType type = match->root->outputs[0].type;
    const double low = constant_at(match_value(match, "low"), index);
    const double high = constant_at(match_value(match, "high"), index);
    const double scale = (high - low) / (type_highest(type) - type_lowest(type));
    return (Grid){scale, type_lowest(type) - low / scale};
}

static bool has_code_for_zero(Grid grid, ElementType type) {
    const double code = rint(grid.zero_point);
    return fabs(grid.zero_point - code) <= ZERO_POINT_TOLERANCE && code >= type_lowest(type) &&
           code <= type_highest(type);
}

// The shape of the input limits, or an unknown one if they vary in different ways.
static Shape grid_shape(const Match *match) {
    const Shape *low = &match_value(match, "low")->shape;
    const Shape *high = &match_value(match, "high")->shape;
    if (shape_count(low) == 1)
        return *high;
    return shape_count(high) == 1 || shape_equal(low, high) ? *low : UNKNOWN_SHAPE;
}

// The levels must be just the integers of the type.
static bool spans_type(const Match *match) {
    const ElementType type = match->root->outputs[0].type;
    const FakeQuantizeAttrs *attrs = match_attrs(match, "levels");
    return is_quantized_type(type) && attrs->levels == 1 << type_bits(type) &&
           attrs->elementwise.broadcast != AUTO_BROADCAST_PDPD &&
           match_number(match, "first", 0) == type_lowest(type) &&
           match_number(match, "last", 0) == type_highest(type);
}

static bool is_quantization(const Match *match) {
    const Value *x = match_value(match, "x");
    const Shape shape = grid_shape(match);
    if (!is_fusable_type(x->type) || !spans_type(match) || shape.rank == DYNAMIC ||
        !constant_fits(match_value(match, "low"), &x->shape) ||
        !constant_fits(match_value(match, "high"), &x->shape))
        return false;
    for (int64_t i = shape_count(&shape); i-- > 0;) {
        const Grid grid = grid_at(match, i);
        if (!isnormal((float)grid.scale) || grid.scale < 0 ||
            !has_code_for_zero(grid, match->root->outputs[0].type))
            return false;
    }
    return true;
}

static Status make_quantize(const Match *match) {
    const Shape shape = grid_shape(match);
    Value *inputs[3] = {match_value(match, "x")};
    Tensor scales;
    Tensor zero_points;
    TRY(add_blank_constant(match->graph, match->root, inputs[0]->type, shape, &scales, &inputs[1],
                           match->error));
    TRY(add_blank_constant(match->graph, match->root, match->root->outputs[0].type, shape,
                           &zero_points, &inputs[2], match->error));
    for (int64_t i = shape_count(&shape); i-- > 0;) {
        const Grid grid = grid_at(match, i);
        tensor_set_float(&scales, i, grid.scale);
        tensor_set_float(&zero_points, i, rint(grid.zero_point));
    }
    return node_rewrite(match->graph, match->root, "Quantize", inputs, 3, match->error);
}

// ---- Dequantize ----

static Tensor zero_points_of(const Match *match) {
    static const uint8_t NONE = 0;
    const Value *zero = match_value(match, "zero");
    return zero ? value_tensor(zero) : (Tensor){OVR_U8, SCALAR_SHAPE, (void *)&NONE};
}

static bool is_dequantization(const Match *match) {
    const Value *q = match_value(match, "q");
    const Value *zero = match_value(match, "zero");
    const Tensor zero_points = zero_points_of(match);
    return is_quantized_type(q->type) && type_bits(match->root->outputs[0].type) >= 16 &&
           constant_fits(match_value(match, "scale"), &q->shape) &&
           (!zero || constant_fits(zero, &q->shape)) && tensor_holds_codes(&zero_points, q->type);
}

static Status make_dequantize(const Match *match) {
    Value *inputs[3] = {match_value(match, "q"), match_value(match, "scale")};
    TRY(add_constant_copy(match->graph, match->root, inputs[0]->type, zero_points_of(match),
                          &inputs[2], match->error));
    return node_rewrite(match->graph, match->root, "Dequantize", inputs, 3, match->error);
}

static const Rule RULES[] = {
    {"Convert(levels:FakeQuantize(x, low, high, $first, $last))", NULL, is_quantization,
     make_quantize},
    {"(Convert(q) - zero | Convert(q)) * scale", NULL, is_dequantization, make_dequantize},
};

Status fuse_quantization(Graph *graph, Error *error) {
    return apply_rules(graph, RULES, COUNT_OF(RULES), error);
}
