// Comparing two broadcast inputs, and choosing between two.
#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "ops/support.h"

// A comparison's variant is the set of relations that make it true.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static int relation(ElementType kind, Number a, Number b) {
    if (number_is_nan(kind, a) || number_is_nan(kind, b))
        return UNORDERED;
    if (number_less(kind, a, b))
        return LESS;
    return number_less(kind, b, a) ? GREATER : EQUAL;
}

static Status types_comparison(OpCall *call) {
    call->out[0].type = OVR_BOOLEAN;
    return op_require_same_types(call, ~0U);
}

static Status evaluate_comparison(OpCall *call) {
    const int accepted = *(const int *)call->node->op->variant;
    const ElementType kind = number_kind(call->in[0].type);
    Chunks c;
    chunks_open_aligned(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].natural = (relation(kind, c.in[0][i], c.in[1][i]) & accepted) != 0;
    return OVR_OK;
}

// ---- Select ----

enum { CONDITION, THEN, ELSE };

static void parse_select(AttributeReader *reader, void *attrs) {
    elementwise_parse(reader, attrs);
    ((ElementwiseAttrs *)attrs)->pdpd_input = THEN;
}

static Status types_select(OpCall *call) {
    call->out[0].type = op_input_type(call, THEN);
    TRY(op_require_booleans(call, INPUT(CONDITION)));
    return op_require_same_types(call, INPUT(THEN) | INPUT(ELSE));
}

static Status evaluate_select(OpCall *call) {
    Chunks c;
    chunks_open_aligned(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i] = c.in[c.in[CONDITION][i].natural ? THEN : ELSE][i];
    return OVR_OK;
}

#define COMPARISON(op_name, relations, op_flags)                                                   \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(1), .min_inputs = 2, .flags = (op_flags),             \
        .variant = &(const int){relations}, .attrs_size = sizeof(ElementwiseAttrs),                \
        .parse = elementwise_parse, .types = types_comparison, .infer = elementwise_infer,         \
        .evaluate = evaluate_comparison                                                            \
    }

const Op comparison_ops[] = {
    COMPARISON("Equal", EQUAL, OP_COMMUTATIVE),
    COMPARISON("NotEqual", LESS | GREATER | UNORDERED, OP_COMMUTATIVE),
    COMPARISON("Less", LESS, 0),
    COMPARISON("LessEqual", LESS | EQUAL, 0),
    COMPARISON("Greater", GREATER, 0),
    COMPARISON("GreaterEqual", GREATER | EQUAL, 0),
    {.name = "Select",
     .versions = OPSET(1),
     .min_inputs = 3,
     .attrs_size = sizeof(ElementwiseAttrs),
     .parse = parse_select,
     .types = types_select,
     .infer = elementwise_infer,
     .evaluate = evaluate_select},
    {0},
};
