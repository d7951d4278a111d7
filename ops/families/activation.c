// Activation functions. Tanh is with the other functions of one element, in unary.c.
#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "ops/support.h"

#include <math.h>

// Unlike fmin and fmax, this lets NaN through.
static double clamp(double x, double low, double high) {
    return x < low ? low : (x > high ? high : x);
}

static double hsigmoid(double x) {
    return clamp(x + 3, 0, 6) / 6;
}

static double hswish(double x) {
    return x * hsigmoid(x);
}

// In this form it neither overflows nor loses the tail below zero.
static double softplus(double x) {
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static double softsign(double x) {
    return x / (1 + fabs(x));
}

static double mish(double x) {
    return x * tanh(softplus(x));
}

static double elu(double x, double alpha) {
    return x > 0 ? x : alpha * expm1(x);
}

// ---- Relu and Clamp ----

static Status clamp_between(OpCall *call, double min, double max) {
    const ElementType type = call->in[0].type;
    const ElementType kind = number_kind(type);
    const Number low = number_from_real(type, kind == OVR_F64 ? min : ceil(min));
    const Number high = number_from_real(type, kind == OVR_F64 ? max : floor(max));
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c)) {
        if (kind == OVR_F64)
            for (int i = 0; i < c.count; i++)
                c.out[i].real = clamp(c.in[0][i].real, min, max);
        else
            for (int i = 0; i < c.count; i++)
                c.out[i] = number_min(kind, number_max(kind, c.in[0][i], low), high);
    }
    return OVR_OK;
}

static Status evaluate_relu(OpCall *call) {
    return clamp_between(call, 0, INFINITY);
}

static void parse_clamp(AttributeReader *reader, void *attrs) {
    ClampAttrs *range = attrs;
    range->min = attr_float(reader, attr_required(reader, "min"), 0);
    range->max = attr_float(reader, attr_required(reader, "max"), 0);
    attr_check(reader, range->min <= range->max, "min %g is above max %g", range->min, range->max);
}

static Status evaluate_clamp(OpCall *call) {
    const ClampAttrs *range = call->attrs;
    return clamp_between(call, range->min, range->max);
}

// ---- Functions with attributes ----

static void parse_elu(AttributeReader *reader, void *attrs) {
    ((EluAttrs *)attrs)->alpha = attr_float(reader, attr_required(reader, "alpha"), 0);
}

static Status evaluate_elu(OpCall *call) {
    const EluAttrs *attrs = call->attrs;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = elu(c.in[0][i].real, attrs->alpha);
    return OVR_OK;
}

static void parse_gelu(AttributeReader *reader, void *attrs) {
    ((GeluAttrs *)attrs)->tanh_form =
        reader->version >= 7 && attr_enum(reader, "approximation_mode", "erf|tanh", 0);
}

// Written without 1 + erf and 1 + tanh, which cancel below zero.
static double gelu(double x, bool tanh_form) {
    if (tanh_form)
        return x * logistic(M_SQRT2 * M_2_SQRTPI * (x + 0.044715 * x * x * x));
    return x / 2 * erfc(-x * M_SQRT1_2);
}

static Status evaluate_gelu(OpCall *call) {
    const GeluAttrs *attrs = call->attrs;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = gelu(c.in[0][i].real, attrs->tanh_form);
    return OVR_OK;
}

// ---- Functions whose coefficients are inputs ----

static Status infer_with_scalars(OpCall *call) {
    for (int i = 1; i < call->in_count; i++)
        TRY(op_require_scalar(call, i));
    return op_infer_same_shape(call);
}

static Status evaluate_selu(OpCall *call) {
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = c.in[2][i].real * elu(c.in[0][i].real, c.in[1][i].real);
    return OVR_OK;
}

static Status evaluate_hard_sigmoid(OpCall *call) {
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = clamp(c.in[0][i].real * c.in[1][i].real + c.in[2][i].real, 0, 1);
    return OVR_OK;
}

static Status evaluate_swish(OpCall *call) {
    const double beta = call->in_count > 1 ? tensor_get_float(&call->in[1], 0) : 1;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = c.in[0][i].real * logistic(beta * c.in[0][i].real);
    return OVR_OK;
}

static Status infer_prelu(OpCall *call) {
    const Shape *data = &call->in[0].shape;
    const Shape slope = prelu_align_slope(data, &call->in[1].shape);
    TRY(elementwise_require_fit(call, 1, &slope, data));
    return op_infer_same_shape(call);
}

static Status evaluate_prelu(OpCall *call) {
    const Shape *data = &call->in[0].shape;
    Chunks c;
    chunks_open_as(&c, call, (Shape[]){*data, prelu_align_slope(data, &call->in[1].shape)});
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = c.in[0][i].real * (c.in[0][i].real < 0 ? c.in[1][i].real : 1);
    return OVR_OK;
}

#define PLAIN(op_name, opset, function)                                                            \
    {                                                                                              \
        .name = (op_name), .versions = OPSET(opset), .min_inputs = 1,                              \
        .variant = &(const UnaryFunction){function}, .types = elementwise_types_numeric,           \
        .infer = op_infer_same_shape, .evaluate = unary_evaluate                                   \
    }

const Op activation_ops[] = {
    PLAIN("Sigmoid", 1, logistic),
    PLAIN("HSigmoid", 5, hsigmoid),
    PLAIN("HSwish", 4, hswish),
    PLAIN("SoftPlus", 4, softplus),
    PLAIN("SoftSign", 9, softsign),
    PLAIN("Mish", 4, mish),
    {.name = "Relu",
     .versions = OPSET(1),
     .min_inputs = 1,
     .types = elementwise_types_numeric,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_relu},
    {.name = "Clamp",
     .versions = OPSET(1),
     .min_inputs = 1,
     .attrs_size = sizeof(ClampAttrs),
     .parse = parse_clamp,
     .types = elementwise_types_numeric,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_clamp},
    {.name = "Elu",
     .versions = OPSET(1),
     .min_inputs = 1,
     .attrs_size = sizeof(EluAttrs),
     .parse = parse_elu,
     .types = op_types_float,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_elu},
    {.name = "Gelu",
     .versions = OPSET(2) | OPSET(7),
     .min_inputs = 1,
     .attrs_size = sizeof(GeluAttrs),
     .parse = parse_gelu,
     .types = op_types_float,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_gelu},
    {.name = "Selu",
     .versions = OPSET(1),
     .min_inputs = 3,
     .types = op_types_all_float,
     .infer = infer_with_scalars,
     .evaluate = evaluate_selu},
    {.name = "HardSigmoid",
     .versions = OPSET(1),
     .min_inputs = 3,
     .types = op_types_all_float,
     .infer = infer_with_scalars,
     .evaluate = evaluate_hard_sigmoid},
    {.name = "Swish",
     .versions = OPSET(4),
     .min_inputs = 1,
     .max_inputs = 2,
     .types = op_types_all_float,
     .infer = infer_with_scalars,
     .evaluate = evaluate_swish},
    {.name = "PRelu",
     .versions = OPSET(1),
     .min_inputs = 2,
     .types = op_types_all_float,
     .infer = infer_prelu,
     .evaluate = evaluate_prelu},
    {0},
};
