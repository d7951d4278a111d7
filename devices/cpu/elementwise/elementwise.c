#include "devices/cpu/elementwise/elementwise.h"

#include "ops/elementwise.h"
#include "ops/fused.h"

#include <float.h>
#include <math.h>
#include <string.h>

// How an op's inputs take part in its links.
typedef enum {
    FORM_FUNCTION, // of input 0, as an ActivationKind. Any others are known scalars.
    FORM_BINARY,   // of two inputs that broadcast, as a BinaryKind
    FORM_PRELU,
    FORM_SCALE_SHIFT,
    FORM_SELECT,
} Form;

typedef struct {
    char op[20];
    Form form;
    int kind;
    float alpha, beta;
    bool is_for_booleans;   // it would be wrong for other types
    BinaryKind on_integers; // stands in for such a kind, if it is given
} Rule;

static const Rule RULES[] = {
    {"Add", FORM_BINARY, BINARY_ADD},
    {"Subtract", FORM_BINARY, BINARY_SUBTRACT},
    {"Multiply", FORM_BINARY, BINARY_MULTIPLY},
    {"Divide", FORM_BINARY, BINARY_DIVIDE},
    {"Maximum", FORM_BINARY, BINARY_MAXIMUM},
    {"Minimum", FORM_BINARY, BINARY_MINIMUM},
    {"SquaredDifference", FORM_BINARY, BINARY_SQUARED_DIFFERENCE},
    {"Power", FORM_BINARY, BINARY_POWER},
    {"Mod", FORM_BINARY, BINARY_MOD},
    {"FloorMod", FORM_BINARY, BINARY_FLOOR_MOD},
    {"Equal", FORM_BINARY, BINARY_EQUAL},
    {"NotEqual", FORM_BINARY, BINARY_NOT_EQUAL},
    {"Less", FORM_BINARY, BINARY_LESS},
    {"LessEqual", FORM_BINARY, BINARY_LESS_EQUAL},
    {"Greater", FORM_BINARY, BINARY_GREATER},
    {"GreaterEqual", FORM_BINARY, BINARY_GREATER_EQUAL},
    {"LogicalAnd", FORM_BINARY, BINARY_MINIMUM, .is_for_booleans = true},
    {"LogicalOr", FORM_BINARY, BINARY_MAXIMUM, .is_for_booleans = true},
    {"LogicalXor", FORM_BINARY, BINARY_NOT_EQUAL, .is_for_booleans = true},
    {"BitwiseAnd", FORM_BINARY, BINARY_MINIMUM, .is_for_booleans = true, .on_integers = BINARY_AND},
    {"BitwiseOr", FORM_BINARY, BINARY_MAXIMUM, .is_for_booleans = true, .on_integers = BINARY_OR},
    {"BitwiseXor", FORM_BINARY, BINARY_NOT_EQUAL, .is_for_booleans = true,
     .on_integers = BINARY_XOR},
    {"PRelu", FORM_PRELU, BINARY_PRELU},
    {"ScaleShift", FORM_SCALE_SHIFT},
    {"Select", FORM_SELECT},

    {"Relu", FORM_FUNCTION, ACTIVATION_CLAMP, 0, INFINITY},
    {"Clamp", FORM_FUNCTION, ACTIVATION_CLAMP},
    {"ThresholdedRelu", FORM_FUNCTION, ACTIVATION_THRESHOLD},
    {"Elu", FORM_FUNCTION, ACTIVATION_ELU},
    {"Selu", FORM_FUNCTION, ACTIVATION_ELU},
    {"Swish", FORM_FUNCTION, ACTIVATION_SWISH, 1},
    {"HSigmoid", FORM_FUNCTION, ACTIVATION_HSIGMOID},
    {"HardSigmoid", FORM_FUNCTION, ACTIVATION_LINEAR},
    {"HSwish", FORM_FUNCTION, ACTIVATION_HSWISH},
    {"Sigmoid", FORM_FUNCTION, ACTIVATION_SIGMOID},
    {"Tanh", FORM_FUNCTION, ACTIVATION_TANH},
    {"Gelu", FORM_FUNCTION, ACTIVATION_GELU},
    {"Mish", FORM_FUNCTION, ACTIVATION_MISH},
    {"SoftPlus", FORM_FUNCTION, ACTIVATION_SOFTPLUS},
    {"SoftSign", FORM_FUNCTION, ACTIVATION_SOFTSIGN},
    {"Exp", FORM_FUNCTION, ACTIVATION_EXP},
    {"Log", FORM_FUNCTION, ACTIVATION_LOG},
    {"Erf", FORM_FUNCTION, ACTIVATION_ERF},
    {"Sin", FORM_FUNCTION, ACTIVATION_SINE, 0},
    {"Cos", FORM_FUNCTION, ACTIVATION_SINE, 0.5F},
    {"Sqrt", FORM_FUNCTION, ACTIVATION_SQRT},
    {"Abs", FORM_FUNCTION, ACTIVATION_ABS},
    {"Negative", FORM_FUNCTION, ACTIVATION_NEGATE},
    {"Sign", FORM_FUNCTION, ACTIVATION_SIGN},
    {"Floor", FORM_FUNCTION, ACTIVATION_FLOOR},
    {"Ceiling", FORM_FUNCTION, ACTIVATION_CEILING},
    {"Round", FORM_FUNCTION, ACTIVATION_ROUND},
    {"IsNaN", FORM_FUNCTION, ACTIVATION_IS_NAN},
    {"IsFinite", FORM_FUNCTION, ACTIVATION_IS_WITHIN, -FLT_MAX, FLT_MAX},
    {"IsInf", FORM_FUNCTION, ACTIVATION_IS_OUTSIDE},
    {"LogicalNot", FORM_FUNCTION, ACTIVATION_NOT, .is_for_booleans = true},
    {"BitwiseNot", FORM_FUNCTION, ACTIVATION_NOT},
};

static const Rule *find_rule(const Op *op) {
    for (const Rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++)
        if (rule->op[0] == op->name[0] && strcmp(rule->op, op->name) == 0)
            return rule;
    return NULL;
}

static bool has_rule(const Op *op) {
    return find_rule(op);
}

// ---- Nodes that apply fixed functions to input 0 ----

typedef struct {
    int count; // 0 for any other node
    Activation steps[2];
} Functions;

static bool known_scalar(const Planner *planner, const Value *value, float *scalar) {
    const Tensor *tensor = &planner_placement(planner, value)->tensor;
    if (!tensor->data || tensor_count(tensor) != 1)
        return false;
    *scalar = (float)tensor_get_float(tensor, 0);
    return true;
}

static Functions functions_of_power(float exponent) {
    static const struct {
        float exponent;
        Functions functions;
    } POWERS[] = {{2, {1, {{ACTIVATION_SQUARE}}}},
                  {3, {1, {{ACTIVATION_CUBE}}}},
                  {4, {2, {{ACTIVATION_SQUARE}, {ACTIVATION_SQUARE}}}},
                  {0.5F, {1, {{ACTIVATION_SQRT}}}},
                  {-0.5F, {2, {{ACTIVATION_SQRT}, {ACTIVATION_RECIPROCAL}}}},
                  {-1, {1, {{ACTIVATION_RECIPROCAL}}}},
                  {-2, {2, {{ACTIVATION_RECIPROCAL}, {ACTIVATION_SQUARE}}}}};
    for (int i = 0; i < COUNT_OF(POWERS); i++)
        if (POWERS[i].exponent == exponent)
            return POWERS[i].functions;
    return (Functions){0};
}

static Activation with_attributes(Activation activation, const Node *node) {
    if (node_is(node, "Clamp")) {
        activation.alpha = (float)((const ClampAttrs *)node->attrs)->min;
        activation.beta = (float)((const ClampAttrs *)node->attrs)->max;
    } else if (node_is(node, "Elu")) {
        activation.alpha = (float)((const EluAttrs *)node->attrs)->alpha;
    } else if (activation.kind == ACTIVATION_THRESHOLD) {
        activation.alpha = (float)((const ThresholdAttrs *)node->attrs)->threshold;
    } else if (activation.kind == ACTIVATION_IS_OUTSIDE) {
        const ClassAttrs *answers = node->attrs;
        activation.alpha = answers->negative_infinity ? -FLT_MAX : -INFINITY;
        activation.beta = answers->positive_infinity ? FLT_MAX : INFINITY;
    } else if (activation.kind == ACTIVATION_GELU && ((const GeluAttrs *)node->attrs)->tanh_form) {
        activation.kind = ACTIVATION_GELU_TANH;
    } else if (activation.kind == ACTIVATION_ROUND &&
               ((const RoundAttrs *)node->attrs)->ties_away) {
        activation.kind = ACTIVATION_ROUND_AWAY;
    }
    return activation;
}

static bool suits_type(const Rule *rule, const Node *node) {
    return !rule->is_for_booleans || node->inputs[0]->type == OVR_BOOLEAN;
}

static Functions functions_of(const Planner *planner, const Rule *rule, const Node *node) {
    if (!suits_type(rule, node))
        return (Functions){0};
    Activation given = {rule->kind, rule->alpha, rule->beta};
    for (int i = 1; i < node->input_count; i++)
        if (!known_scalar(planner, node->inputs[i], i == 1 ? &given.alpha : &given.beta))
            return (Functions){0};
    if (rule->form == FORM_PRELU)
        return (Functions){1, {{ACTIVATION_LEAKY, given.alpha}}};
    if (rule->form != FORM_FUNCTION)
        return rule->kind == BINARY_POWER ? functions_of_power(given.alpha) : (Functions){0};
    if (node_is(node, "Selu"))
        return (Functions){2, {given, {ACTIVATION_LINEAR, given.beta, 0}}};
    if (node_is(node, "HardSigmoid"))
        return (Functions){2, {given, {ACTIVATION_CLAMP, 0, 1}}};
    return (Functions){1, {with_attributes(given, node)}};
}

bool activation_of(Planner *planner, const Node *node, Activation *activation) {
    const Rule *rule = type_is_float(node->outputs[0].type) ? find_rule(node->op) : NULL;
    const Functions functions = rule ? functions_of(planner, rule, node) : (Functions){0};
    *activation = functions.steps[0];
    return functions.count == 1;
}

// ---- Nodes as links ----

// An integer Clamp's bounds must be whole, and the same in f32, unless they are out of range.
static bool is_whole_bound(double bound) {
    return fabs(bound) >= 0x1p63 || bound == floorf((float)bound);
}

static bool has_whole_kernel(const Rule *rule, const Node *node) {
    if (rule->form != FORM_FUNCTION)
        return rule->form == FORM_SELECT ||
               (rule->form == FORM_BINARY && rule->kind <= BINARY_XOR &&
                (!rule->is_for_booleans || rule->on_integers));
    if (node_is(node, "Clamp"))
        return is_whole_bound(((const ClampAttrs *)node->attrs)->min) &&
               is_whole_bound(((const ClampAttrs *)node->attrs)->max);
    return rule->kind == ACTIVATION_CLAMP || rule->kind == ACTIVATION_ABS ||
           rule->kind == ACTIVATION_NEGATE || node_is(node, "BitwiseNot");
}

// What a chain must compute in to be exact for the node, or OVR_UNDEFINED if none can.
static ElementType chain_type(const Planner *planner, const Rule *rule, const Node *node) {
    const ElementType in = node->inputs[rule->form == FORM_SELECT]->type;
    const ElementType out = planner_placement(planner, &node->outputs[0])->tensor.type;
    if (in == OVR_I64 || in == OVR_I32 || in == OVR_I8 || in == OVR_U8)
        return has_whole_kernel(rule, node) ? in : OVR_UNDEFINED;
    if (!suits_type(rule, node) ||
        (rule->form == FORM_FUNCTION && functions_of(planner, rule, node).count == 0))
        return OVR_UNDEFINED;
    const bool fits_floats =
        out == OVR_F32 || (out == OVR_BOOLEAN && (in == OVR_F32 || type_bits(in) <= 16));
    return fits_floats ? OVR_F32 : OVR_UNDEFINED;
}

static BinaryKind binary_kind(const Rule *rule, const Node *node, ElementType type) {
    if (rule->form == FORM_SCALE_SHIFT)
        return BINARY_ADD;
    if (type != OVR_F32 && rule->kind == BINARY_DIVIDE &&
        ((const ElementwiseAttrs *)node->attrs)->floor_division)
        return BINARY_FLOOR_DIVIDE;
    return type != OVR_F32 && rule->on_integers ? rule->on_integers : (BinaryKind)rule->kind;
}

View along_axis(const View *vector, int axis, int rank) {
    View view = {vector->buffer, vector->type, {.rank = rank}, {.offset = vector->strides.offset}};
    for (int i = 0; i < rank; i++)
        view.shape.dims[i] = i == axis ? vector->shape.dims[0] : 1;
    view.strides.step[axis] = vector->strides.step[0];
    return view;
}

// An input, with ones in its shape where the op lines it up so.
static View aligned_input(Planner *planner, const Node *node, Form form, int input,
                          ElementType type) {
    const Value *value = node->inputs[input];
    const bool serves_as_bytes = value->type == OVR_BOOLEAN && type_bits(type) == 8;
    View view = input_as(planner, value, serves_as_bytes ? OVR_BOOLEAN : type);
    view.type = type;
    const Shape *output = planner_shape(planner, &node->outputs[0]);
    Shape aligned = view.shape;
    if (form == FORM_BINARY || form == FORM_SELECT)
        aligned = elementwise_align(node->attrs, input, &view.shape, output->rank);
    else if (form == FORM_PRELU && input == 1)
        aligned = prelu_align_slope(output, &view.shape);
    else if (form == FORM_SCALE_SHIFT && input > 0)
        return along_axis(
            &view, axis_from_start(((const ScaleShiftAttrs *)node->attrs)->axis, output->rank),
            output->rank);
    view_reshape(&view, &aligned, &view);
    return view;
}

View broadcast_operand(Planner *planner, const Node *node, int input) {
    return aligned_input(planner, node, FORM_BINARY, input, OVR_F32);
}

// Appends what the node does to its input `running`.
static void add_node(Planner *planner, Chain *chain, const Rule *rule, const Node *node,
                     int running) {
    const Functions functions = running == 0 ? functions_of(planner, rule, node) : (Functions){0};
    for (int i = 0; i < functions.count; i++)
        chain_activate(chain, functions.steps[i]);
    if (functions.count)
        return;
    View inputs[3] = {0};
    for (int i = 0; i < node->input_count; i++)
        if (i != running)
            inputs[i] = aligned_input(planner, node, rule->form, i, chain->type);
    if (rule->form == FORM_SCALE_SHIFT && node->input_count == 3) {
        chain_scale_shift(chain, &inputs[2], &inputs[1]);
        return;
    }
    Link link = {rule->form == FORM_SELECT ? LINK_SELECT : LINK_BINARY,
                 .binary = binary_kind(rule, node, chain->type)};
    for (int i = 0; i < node->input_count; i++)
        link.inputs[i] = i == running ? RUNNING : chain_operand(chain, &inputs[i]);
    chain_link(chain, link);
}

// The rule of a node that can join the chain, or NULL.
static const Rule *follower_rule(const Planner *planner, const Chain *chain, const Use *use) {
    const Node *node = use->node;
    const Rule *rule = use->next || !planner_is_pending(planner, node) ? NULL : find_rule(node->op);
    if (!rule || (use->input > 0 && rule->form != FORM_BINARY && rule->form != FORM_SELECT) ||
        chain->operand_count + node->input_count - 1 > MOST_OPERANDS ||
        chain->link_count + 2 > MOST_LINKS || chain_type(planner, rule, node) != chain->type)
        return NULL;
    for (int i = 0; i < node->input_count; i++)
        if (i != use->input && !planner_is_ready(planner, node->inputs[i]))
            return NULL;
    const Shape *shape = planner_shape(planner, &node->outputs[0]);
    return shape_equal(shape, &chain->shape) ? rule : NULL;
}

void chain_finish(Planner *planner, Chain *chain) {
    const Rule *rule;
    for (const Use *use;
         (use = chain->last->outputs[0].uses) && (rule = follower_rule(planner, chain, use));) {
        add_node(planner, chain, rule, use->node, use->input);
        planner_absorb(planner, chain->last);
        chain->last = use->node;
    }
    chain_emit(planner, chain);
}

void chain_combine_input(Planner *planner, const Node *node, BinaryKind kind, const View *operand) {
    const View input = input_floats(planner, node->inputs[0]);
    Chain chain = chain_start(planner, node, &input);
    chain_add(&chain, kind, operand);
    chain_finish(planner, &chain);
}

static bool lower_elementwise(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const Rule *rule = find_rule(node->op);
    const ElementType type = chain_type(planner, rule, node);
    if (type == OVR_UNDEFINED)
        return false;
    const View input = aligned_input(planner, node, rule->form, 0, type);
    Chain chain = chain_start(planner, node, &input);
    add_node(planner, &chain, rule, node, 0);
    chain_finish(planner, &chain);
    return true;
}

const Lowering elementwise_lowerings[] = {
    {NULL, ANY_TYPE, lower_elementwise, .takes = has_rule},
    {0},
};
