#include "ops/quantize.h"
#include "transforms/passes.h"
#include "transforms/rules.h"

#include <math.h>

// In steps. Limits that were rounded to f32 put the zero point of a byte about this far off.
static const double ZERO_POINT_TOLERANCE = 1e-4;

static bool is_quantized_type(ElementType type) {
    return type_is_integer(type) && type_bits(type) <= 8;
}

static bool is_code(ElementType type, double number, double tolerance) {
    const double code = rint(number);
    return fabs(number - code) <= tolerance && code >= type_lowest(type) &&
           code <= type_highest(type);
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
            !is_code(match->root->outputs[0].type, grid.zero_point, ZERO_POINT_TOLERANCE))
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

static bool is_dequantization(const Match *match) {
    const Value *q = match_value(match, "q");
    const Value *zero = match_value(match, "zero");
    if (!is_quantized_type(q->type) || type_bits(match->root->outputs[0].type) < 16 ||
        !constant_fits(match_value(match, "scale"), &q->shape) ||
        (zero && !constant_fits(zero, &q->shape)))
        return false;
    for (int64_t i = zero ? shape_count(&zero->shape) : 0; i-- > 0;)
        if (!is_code(q->type, constant_at(zero, i), 0))
            return false;
    return true;
}

static Status make_dequantize(const Match *match) {
    const Value *zero = match_value(match, "zero");
    Value *inputs[3] = {match_value(match, "q"), match_value(match, "scale")};
    Tensor zero_points;
    TRY(add_blank_constant(match->graph, match->root, inputs[0]->type,
                           zero ? zero->shape : SCALAR_SHAPE, &zero_points, &inputs[2],
                           match->error));
    if (zero) {
        const Tensor floats = value_tensor(zero);
        tensor_copy(&zero_points, 0, &floats, 0, tensor_count(&floats));
    }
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
