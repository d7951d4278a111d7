// Arithmetic, logic and shifts on two broadcast inputs. Integers wrap, and dividing one by zero
// gives zero, as in NumPy.
#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "ops/support.h"

#include <math.h>

typedef Number Binary(ElementType kind, Number a, Number b);

static Number real(double value) {
    return (Number){.real = value};
}

static Number bits(uint64_t value) {
    return (Number){.natural = value};
}

static Number subtract(ElementType kind, Number a, Number b) {
    return kind == OVR_F64 ? real(a.real - b.real) : bits(a.natural - b.natural);
}

static Number squared_difference(ElementType kind, Number a, Number b) {
    const Number difference = subtract(kind, a, b);
    return number_multiply(kind, difference, difference);
}

// ---- Division ----

static Number divide(ElementType kind, Number a, Number b) {
    if (kind == OVR_F64)
        return real(a.real / b.real);
    if (b.natural == 0)
        return b;
    if (kind == OVR_U64)
        return bits(a.natural / b.natural);
    return bits(b.integer == -1 ? -a.natural : (uint64_t)(a.integer / b.integer));
}

// Has the sign of the dividend.
static Number mod(ElementType kind, Number a, Number b) {
    if (kind == OVR_F64)
        return real(fmod(a.real, b.real));
    return b.natural ? bits(a.natural - divide(kind, a, b).natural * b.natural) : b;
}

// Whether truncation rounded up the quotient that left this remainder.
static bool rounded_up(ElementType kind, Number remainder, Number divisor) {
    const Number zero = {0};
    return number_less(kind, divisor, zero) ? number_less(kind, zero, remainder)
                                            : number_less(kind, remainder, zero);
}

static Number floor_divide(ElementType kind, Number a, Number b) {
    return bits(divide(kind, a, b).natural - rounded_up(kind, mod(kind, a, b), b));
}

// Has the sign of the divisor.
static Number floor_mod(ElementType kind, Number a, Number b) {
    const Number remainder = mod(kind, a, b);
    return rounded_up(kind, remainder, b) ? number_add(kind, remainder, b) : remainder;
}

static Number power(ElementType kind, Number base, Number exponent) {
    if (kind == OVR_F64)
        return real(exponent.real == 2 ? base.real * base.real : pow(base.real, exponent.real));
    if (kind == OVR_I64 && exponent.integer < 0)
        base = divide(kind, bits(1), base);
    uint64_t result = 1;
    for (uint64_t rest = number_abs(kind, exponent).natural; rest; rest >>= 1) {
        result *= rest & 1 ? base.natural : 1;
        base.natural *= base.natural;
    }
    return bits(result);
}

// ---- Bits ----

static Number and_bits(ElementType kind, Number a, Number b) {
    (void)kind;
    return bits(a.natural & b.natural);
}

static Number or_bits(ElementType kind, Number a, Number b) {
    (void)kind;
    return bits(a.natural | b.natural);
}

static Number xor_bits(ElementType kind, Number a, Number b) {
    (void)kind;
    return bits(a.natural ^ b.natural);
}

// A negative count, like one past the width, shifts every bit out.
static Number shift_left(ElementType kind, Number a, Number count) {
    (void)kind;
    return bits(count.natural < 64 ? a.natural << count.natural : 0);
}

static Number shift_right(ElementType kind, Number a, Number count) {
    const uint64_t sign = kind == OVR_I64 && a.integer < 0 ? UINT64_MAX : 0;
    return bits(sign ^ (count.natural < 64 ? (a.natural ^ sign) >> count.natural : 0));
}

// ---- Descriptors ----

static Status types_logical(OpCall *call) {
    return op_require_booleans(call, ~0U);
}

static Status types_integer(OpCall *call) {
    TRY(op_require_integers(call, ~0U));
    return op_require_same_types(call, ~0U);
}

static Status types_bitwise(OpCall *call) {
    return op_input_type(call, 0) == OVR_BOOLEAN ? types_logical(call) : types_integer(call);
}

static void parse_divide(AttributeReader *reader, void *attrs) {
    elementwise_parse(reader, attrs);
    ((ElementwiseAttrs *)attrs)->floor_division = attr_bool(reader, "m_pythondiv", true);
}

static Status apply(OpCall *call, Binary *function) {
    const ElementType kind = number_kind(call->out[0].type);
    Chunks c;
    chunks_open_aligned(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i] = function(kind, c.in[0][i], c.in[1][i]);
    return OVR_OK;
}

static Status evaluate_binary(OpCall *call) {
    return apply(call, *(Binary *const *)call->node->op->variant);
}

static Status evaluate_divide(OpCall *call) {
    const ElementwiseAttrs *attrs = call->attrs;
    const bool floors = attrs->floor_division && !type_is_float(call->out[0].type);
    return apply(call, floors ? floor_divide : divide);
}

#define BINARY(op_name, opset, check_types, function, ...)                                         \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(opset), .min_inputs = 2,                              \
        .variant = &(Binary *const){function}, .attrs_size = sizeof(ElementwiseAttrs),             \
        .parse = elementwise_parse, .types = (check_types), .infer = elementwise_infer,            \
        .slicing = elementwise_slicing, .evaluate = evaluate_binary, .flags = __VA_ARGS__          \
    }

const Op arithmetic_ops[] = {
    BINARY("Add", 1, elementwise_types_numeric, number_add, OP_COMMUTATIVE),
    BINARY("Subtract", 1, elementwise_types_numeric, subtract, 0),
    BINARY("Multiply", 1, elementwise_types_numeric, number_multiply, OP_COMMUTATIVE),
    BINARY("Mod", 1, elementwise_types_numeric, mod, 0),
    BINARY("FloorMod", 1, elementwise_types_numeric, floor_mod, 0),
    BINARY("Power", 1, elementwise_types_numeric, power, 0),
    BINARY("Maximum", 1, elementwise_types_numeric, number_max, OP_COMMUTATIVE),
    BINARY("Minimum", 1, elementwise_types_numeric, number_min, OP_COMMUTATIVE),
    BINARY("SquaredDifference", 1, elementwise_types_numeric, squared_difference, OP_COMMUTATIVE),
    BINARY("LogicalAnd", 1, types_logical, and_bits, OP_COMMUTATIVE),
    BINARY("LogicalOr", 1, types_logical, or_bits, OP_COMMUTATIVE),
    BINARY("LogicalXor", 1, types_logical, xor_bits, OP_COMMUTATIVE,
           .spellings = {"LogicalXor", "Xor"}),
    BINARY("BitwiseAnd", 13, types_bitwise, and_bits, OP_COMMUTATIVE),
    BINARY("BitwiseOr", 13, types_bitwise, or_bits, OP_COMMUTATIVE),
    BINARY("BitwiseXor", 13, types_bitwise, xor_bits, OP_COMMUTATIVE),
    BINARY("BitwiseLeftShift", 15, types_integer, shift_left, 0),
    BINARY("BitwiseRightShift", 15, types_integer, shift_right, 0),
    {.name = "Divide",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(ElementwiseAttrs),
     .parse = parse_divide,
     .types = elementwise_types_numeric,
     .infer = elementwise_infer,
     .slicing = elementwise_slicing,
     .evaluate = evaluate_divide},
    {0},
};
