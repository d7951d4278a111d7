// Functions of one element.
#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "ops/support.h"

#include <math.h>

static double negate(double x) {
    return -x;
}

static double sign(double x) {
    return isnan(x) ? x : (x > 0) - (x < 0);
}

static double is_zero(double x) {
    return x == 0;
}

// Newton's method, from the side where it cannot overshoot. In the tails erf is too flat, so it
// solves log(erfc(y)) = log(1 - |x|) there.
static double inverse_erf(double x) {
    const double magnitude = fabs(x);
    if (!(magnitude < 1))
        return magnitude == 1 ? x * INFINITY : NAN;
    const bool tail = magnitude > 0.5;
    double y = tail ? sqrt(-log(1 - magnitude)) : 0;
    for (int step = 0; step < 6; step++) {
        const double slope = M_2_SQRTPI * exp(-y * y);
        y += (tail ? log(erfc(y) / (1 - magnitude)) * erfc(y) : magnitude - erf(y)) / slope;
    }
    return copysign(y, x);
}

static Number keep_integer(ElementType type, Number x) {
    (void)type;
    return x;
}

static Number abs_integer(ElementType type, Number x) {
    return number_abs(number_kind(type), x);
}

static Number negate_integer(ElementType type, Number x) {
    (void)type;
    return (Number){.natural = -x.natural};
}

static Number invert_bits(ElementType type, Number x) {
    return (Number){.natural = type == OVR_BOOLEAN ? !x.natural : ~x.natural};
}

static Status types_bitwise_not(OpCall *call) {
    return op_input_type(call, 0) == OVR_BOOLEAN ? OVR_OK : op_require_integers(call, INPUT(0));
}

// ---- Round ----

static void parse_round(AttributeReader *reader, void *attrs) {
    ((RoundAttrs *)attrs)->ties_away =
        attr_enum(reader, "mode", "half_to_even|half_away_from_zero", 0);
}

static Status evaluate_round(OpCall *call) {
    const RoundAttrs *attrs = call->attrs;
    if (!type_is_float(call->in[0].type))
        return op_evaluate_copy(call);
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = attrs->ties_away ? round(c.in[0][i].real) : rint(c.in[0][i].real);
    return OVR_OK;
}

// ---- IsFinite, IsInf and IsNaN ----

static void parse_class(AttributeReader *reader, void *attrs) {
    ClassAttrs *answers = attrs;
    *answers = *(const ClassAttrs *)reader->op->variant;
    answers->negative_infinity &= attr_bool(reader, "detect_negative", true);
    answers->positive_infinity &= attr_bool(reader, "detect_positive", true);
}

static Status types_class(OpCall *call) {
    call->out[0].type = OVR_BOOLEAN;
    return op_types_float(call);
}

static bool answer_for(const ClassAttrs *answers, double x) {
    if (isinf(x))
        return x < 0 ? answers->negative_infinity : answers->positive_infinity;
    return isnan(x) ? answers->nan : answers->finite;
}

static Status evaluate_class(OpCall *call) {
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].natural = answer_for(call->attrs, c.in[0][i].real);
    return OVR_OK;
}

#define UNARY(op_name, opset, check_types, ...)                                                    \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(opset), .min_inputs = 1,                              \
        .variant = &(const UnaryFunction){__VA_ARGS__}, .types = (check_types),                    \
        .infer = op_infer_same_shape, .slicing = elementwise_slicing, .evaluate = unary_evaluate   \
    }
#define NUMERIC(op_name, opset, ...) UNARY(op_name, opset, elementwise_types_numeric, __VA_ARGS__)
#define CLASS_TEST(op_name, ...)                                                                   \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(10), .min_inputs = 1,                                 \
        .variant = &(const ClassAttrs){__VA_ARGS__}, .attrs_size = sizeof(ClassAttrs),             \
        .parse = parse_class, .types = types_class, .infer = op_infer_same_shape,                  \
        .evaluate = evaluate_class                                                                 \
    }

const Op unary_ops[] = {
    NUMERIC("Abs", 1, fabs, abs_integer),
    NUMERIC("Negative", 1, negate, negate_integer),
    NUMERIC("Sign", 1, sign),
    NUMERIC("Ceiling", 1, ceil, keep_integer),
    NUMERIC("Floor", 1, floor, keep_integer),
    NUMERIC("Sqrt", 1, sqrt),
    NUMERIC("Exp", 1, exp),
    NUMERIC("Log", 1, log),
    NUMERIC("Erf", 1, erf),
    NUMERIC("Sin", 1, sin),
    NUMERIC("Cos", 1, cos),
    NUMERIC("Tan", 1, tan),
    NUMERIC("Asin", 1, asin),
    NUMERIC("Acos", 1, acos),
    NUMERIC("Atan", 1, atan),
    NUMERIC("Sinh", 1, sinh),
    NUMERIC("Cosh", 1, cosh),
    NUMERIC("Tanh", 1, tanh),
    NUMERIC("Asinh", 4, asinh),
    NUMERIC("Acosh", 4, acosh),
    NUMERIC("Atanh", 4, atanh),
    UNARY("ErfInv", 17, op_types_float, inverse_erf),
    UNARY("LogicalNot", 1, NULL, is_zero),
    UNARY("BitwiseNot", 13, types_bitwise_not, .integer = invert_bits),
    CLASS_TEST("IsFinite", .finite = true),
    CLASS_TEST("IsInf", .negative_infinity = true, .positive_infinity = true),
    CLASS_TEST("IsNaN", .nan = true),
    {.name = "Round",
     .versions = OPSET(5),
     .min_inputs = 1,
     .attrs_size = sizeof(RoundAttrs),
     .parse = parse_round,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_round},
    {0},
};
