#include "devices/gna/function.h"

#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "transforms/support.h"

#include <math.h>

static const double LEAST_LOG_ARGUMENT = 1e-9;
static const double LARGEST_RESULT = 1e18;

GnaFunction gna_identity(void) {
    return (GnaFunction){GNA_CLAMP, -INFINITY, INFINITY};
}

static GnaFunction with_scalar(const Node *node, double scalar) {
    if (node_is(node, "PRelu") && isfinite(scalar))
        return (GnaFunction){GNA_LEAKY, scalar};
    if (node_is(node, "Power") && scalar > 0 && isfinite(scalar))
        return (GnaFunction){GNA_POWER, scalar};
    if (node_is(node, "Maximum") && isfinite(scalar))
        return (GnaFunction){GNA_CLAMP, scalar, INFINITY};
    if (node_is(node, "Minimum") && isfinite(scalar))
        return (GnaFunction){GNA_CLAMP, -INFINITY, scalar};
    return (GnaFunction){0};
}

GnaFunction gna_function_of(const Node *node) {
    if (node_is(node, "Relu"))
        return (GnaFunction){GNA_CLAMP, 0, INFINITY};
    if (node_is(node, "Clamp")) {
        const ClampAttrs *limits = node->attrs;
        return (GnaFunction){GNA_CLAMP, limits->min, limits->max};
    }
    if (node_is(node, "Abs"))
        return (GnaFunction){GNA_LEAKY, -1};
    if (node_is(node, "Sqrt"))
        return (GnaFunction){GNA_POWER, 0.5};
    if (node_is(node, "Log"))
        return (GnaFunction){GNA_LOG};
    if (node_is_any(node, "Sigmoid Tanh Exp Sign SoftSign SoftPlus"))
        return (GnaFunction){GNA_CURVE, .curve = ((const UnaryFunction *)node->op->variant)->real};
    if (node->input_count == 2 && value_is_constant(node->inputs[1]) &&
        type_is_float(node->inputs[1]->type) && shape_count(&node->inputs[1]->shape) == 1)
        return with_scalar(node, constant_at(node->inputs[1], 0));
    return (GnaFunction){0};
}

bool gna_functions_equal(const GnaFunction *a, const GnaFunction *b) {
    return a->kind == b->kind && a->a == b->a && a->b == b->b && a->curve == b->curve;
}

double gna_function_exactly(const GnaFunction *function, double x) {
    switch (function->kind) {
    case GNA_CLAMP: return x < function->a ? function->a : x > function->b ? function->b : x;
    case GNA_LEAKY: return x < 0 ? function->a * x : x;
    case GNA_POWER: return pow(x, function->a);
    case GNA_LOG: return log(x);
    case GNA_CURVE: return function->curve(x);
    default: return x;
    }
}

double gna_function_at(const GnaFunction *function, double x) {
    if (function->kind == GNA_LOG)
        x = fmax(x, LEAST_LOG_ARGUMENT);
    if (function->kind == GNA_POWER && function->a != floor(function->a))
        x = fmax(x, 0);
    const double y = gna_function_exactly(function, x);
    return fabs(y) > LARGEST_RESULT ? copysign(LARGEST_RESULT, y) : y;
}
