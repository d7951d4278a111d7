// Constants, activations, elementwise layers, products, norms and reductions.
#include "ir_reader/legacy/translation.h"

static Value *constant(Translation *t) {
    const Element *blob = find_blob(t, NULL);
    if (!require(t, blob, "it has no blob"))
        return NULL;
    const ElementType type = t->layer->outputs[0].type;
    const char *precision = type ? type_precision_name(type) : t->layer->precision;
    return blob_constant(t, blob, blob_type(t, blob, precision), &t->shape);
}

static Value *scaled(Translation *t, Value *value, double factor) {
    if (!value || factor == 1)
        return value;
    return emit_multiply(t->emitter, value, number_as(t, value->type, factor));
}

static Value *relu(Translation *t) {
    const double slope = attr_float(t->attributes, "negative_slope", 0);
    if (slope == 0)
        return APPLY(t, "ReLU-1", t->in[0]);
    return APPLY(t, "PReLU-1", t->in[0], reshaped(t, number(t, slope), &SHAPE(1)));
}

static Value *prelu(Translation *t) {
    return APPLY(t, "PReLU-1", t->in[0], channel_weights(t, "weights", 1));
}

// The old engine read 0 as the default.
static Value *nonzero_attribute(Translation *t, const char *name, double fallback) {
    const double value = attr_float(t->attributes, name, 0);
    return number(t, value != 0 ? value : fallback);
}

static Value *hard_sigmoid(Translation *t) {
    Value *alpha = nonzero_attribute(t, "alpha", 0.2);
    return APPLY(t, "HardSigmoid-1", t->in[0], alpha, nonzero_attribute(t, "beta", 0.5));
}

static Value *selu(Translation *t) {
    Value *alpha = nonzero_attribute(t, "alpha", 1.67326);
    return APPLY(t, "Selu-1", t->in[0], alpha, nonzero_attribute(t, "gamma", 1.0507));
}

static Value *reciprocal(Translation *t) {
    return APPLY(t, "Divide-1", number(t, 1), t->in[0]);
}

static Value *power(Translation *t) {
    const double shift = attr_float(t->attributes, "shift", 0);
    const double exponent = attr_float(t->attributes, "power", 1);
    Value *value = scaled(t, t->in[0], attr_float(t->attributes, "scale", 1));
    if (shift != 0)
        value = emit_add(t->emitter, value, number(t, shift));
    return exponent == 1 ? value : APPLY(t, "Power-1", value, number(t, exponent));
}

// Adds the identity to the 2 x 3 matrices of a SpatialTransformer.
static Value *power_file(Translation *t) {
    static const float IDENTITY[] = {1, 0, 0, 0, 1, 0};
    Value *rows = reshaped(t, t->in[0], &SHAPE(shape_count(&t->in[0]->shape) / 6, 6));
    Value *identity = emit_constant(t->emitter, &(Tensor){OVR_F32, SHAPE(6), (void *)IDENTITY});
    return reshaped(t, emit_add(t->emitter, rows, identity), &t->shape);
}

static Value *scale_shift(Translation *t) {
    const bool shifts = has_weights(t, "biases", 2);
    Value *value = t->in[0];
    if (!shifts || has_weights(t, "weights", 1))
        value = emit_multiply(t->emitter, value, channel_weights(t, "weights", 1));
    return shifts ? emit_add(t->emitter, value, channel_weights(t, "biases", 2)) : value;
}

// The weights are the variances, and the biases are the means.
static Value *batch_normalization(Translation *t) {
    Value *epsilon =
        number(t, attr_float(t->attributes, attr_required(t->attributes, "epsilon"), 0));
    Value *variances = emit_add(t->emitter, channel_weights(t, "weights", 1), epsilon);
    Value *factors = APPLY(t, "Power-1", variances, number(t, -0.5));
    Value *centred = APPLY(t, "Subtract-1", t->in[0], channel_weights(t, "biases", 2));
    return emit_multiply(t->emitter, centred, factors);
}

// Comparisons may take floats and give integers, or the reverse.
static ElementType operand_type(const Translation *t) {
    for (int i = 0; i < t->in_count; i++)
        if (t->in[i]->type == OVR_F32)
            return OVR_F32;
    return t->type;
}

static Value *eltwise(Translation *t) {
    static const char OPERATIONS[] =
        "sum|mean|mul,prod|max|min|sub|div|squared_diff|floor_mod|pow|equal|not_equal|less|"
        "less_equal|greater|greater_equal|logical_and|logical_or|logical_xor|logical_not";
    static const char OPS[][20] = {
        "Add-1",        "Add-1",       "Multiply-1",   "Maximum-1",
        "Minimum-1",    "Subtract-1",  "Divide-1",     "SquaredDifference-1",
        "FloorMod-1",   "Power-1",     "Equal-1",      "NotEqual-1",
        "Less-1",       "LessEqual-1", "Greater-1",    "GreaterEqual-1",
        "LogicalAnd-1", "LogicalOr-1", "LogicalXor-1", "LogicalNot-1"};
    enum { SUM, MEAN, FIRST_LOGICAL = 16, NOT = 19 };
    const int operation = attr_enum(t->attributes, "operation", OPERATIONS, SUM);
    const Floats coefficients = attr_floats(t->attributes, "coeff");
    if (!require(t, (t->in_count == 1) == (operation == NOT), "it cannot have %d inputs",
                 t->in_count) ||
        !require(t, !coefficients.count || (operation == SUM && coefficients.count == t->in_count),
                 "coeff is for a sum, and needs a value for each input"))
        return NULL;
    const ElementType type = operation >= FIRST_LOGICAL                ? OVR_BOOLEAN
                             : operation == MEAN || coefficients.count ? OVR_F32
                                                                       : operand_type(t);
    Value *result = NULL;
    for (int i = 0; i < t->in_count; i++) {
        Value *operand = t->in[i];
        // Before broadcasting came in, only the numbers of elements had to agree.
        if (shape_count(&operand->shape) == shape_count(&t->shape))
            operand = reshaped(t, operand, &t->shape);
        operand =
            scaled(t, converted(t, operand, type), coefficients.count ? coefficients.items[i] : 1);
        result = i == 0 ? operand : APPLY(t, OPS[operation], converted(t, result, type), operand);
    }
    if (operation == NOT)
        return APPLY(t, OPS[NOT], result);
    return scaled(t, result, operation == MEAN ? 1.0 / t->in_count : 1);
}

// Rows of three dimensions stay apart if the output has three too. Otherwise all after the batch is
// one row.
static Value *fully_connected(Translation *t) {
    Value *rows = t->in[0];
    if (rows->shape.rank == 1)
        rows = reshaped(t, rows, &SHAPE(1, rows->shape.dims[0]));
    else if (rows->shape.rank != 3 || t->shape.rank != 3 || t->shape.dims[1] != rows->shape.dims[1])
        rows = flattened(t, rows);
    const int64_t outputs =
        attr_int_from(t->attributes, attr_required(t->attributes, "out-size"), 1, 1);
    if (!rows)
        return NULL;
    Value *weights =
        weights_of(t, "weights", 1, &SHAPE(outputs, rows->shape.dims[rows->shape.rank - 1]));
    Value *product = APPLY(t, "MatMul-1 transpose_a=false transpose_b=true", rows, weights);
    if (!has_weights(t, "biases", 2))
        return product;
    return emit_add(t->emitter, product, weights_of(t, "biases", 2, &SHAPE(1, outputs)));
}

static Value *gemm(Translation *t) {
    Value *product =
        scaled(t, apply(t, t->form->op, t->in, 2), attr_float(t->attributes, "alpha", 1));
    if (t->in_count == 2)
        return product;
    return emit_add(t->emitter, product, scaled(t, t->in[2], attr_float(t->attributes, "beta", 1)));
}

// A plain list of limits is by channel.
static Value *quantize(Translation *t) {
    const Shape *data = &t->in[0]->shape;
    for (int i = 1; i < t->in_count && data->rank > 2; i++) {
        const Shape by_channel = channel_shape(t, data->dims[1]);
        if (data->dims[1] > 1 && shape_equal(&t->in[i]->shape, &SHAPE(data->dims[1])))
            t->in[i] = reshaped(t, t->in[i], &by_channel);
    }
    return apply(t, "FakeQuantize-1 levels=$", t->in, t->in_count);
}

static Value *local_norm(Translation *t) {
    const bool is_across = attr_enum(t->attributes, "region", "same,within|across", 1);
    Value *axes = is_across ? axis_range(t, 1, 2) : axis_range(t, 2, t->in[0]->shape.rank);
    return APPLY(t, "LRN-1 alpha=$ beta=$ bias=$k|1 size=$local_size|$local-size", t->in[0], axes);
}

static Value *normalize(Translation *t) {
    const bool is_across = attr_bool(t->attributes, "across_spatial", false);
    Value *axes = axis_range(t, 1, is_across ? t->in[0]->shape.rank : 2);
    Value *unit = APPLY(t, "NormalizeL2-1 eps=$ eps_mode=add", t->in[0], axes);
    return emit_multiply(t->emitter, unit, channel_weights(t, "weights", 1));
}

static Value *reduce(Translation *t) {
    return apply(t, TEXT(t, "%s keep_dims=$|true", t->form->op), t->in, 2);
}

static Value *reduce_squares(Translation *t) {
    t->in[0] = emit_multiply(t->emitter, t->in[0], t->in[0]);
    return reduce(t);
}

static Value *reduce_log(Translation *t) {
    return APPLY(t, "Log-1", reduce(t));
}

// Taking out the largest keeps exp from overflowing. It is clamped so that infinities stay such.
static Value *reduce_log_exp(Translation *t) {
    Value *largest = APPLY(t, "ReduceMax-1 keep_dims=true", t->in[0], t->in[1]);
    largest = APPLY(t, "Clamp-1 min=-3.4e38 max=3.4e38", largest);
    t->in[0] = APPLY(t, "Exp-1", APPLY(t, "Subtract-1", t->in[0], largest));
    Value *rest = reduce_log(t);
    return emit_add(t->emitter, rest, APPLY(t, "ReduceMax-1 keep_dims=$|true", largest, t->in[1]));
}

static Value *convert(Translation *t) {
    const ElementType declared = t->layer->outputs[0].type;
    const ElementType type = attr_type(t->attributes, "precision", declared);
    return converted(t, t->in[0], type_is_integer(type) || type == OVR_BOOLEAN ? type : OVR_F32);
}

const LayerForm ARITHMETIC_FORMS[] = {
    {"Const", "", NULL, constant},
    {"ReLU", "f", NULL, relu},
    {"PReLU", "f?f", NULL, prelu},
    {"ScaleShift", "f?ff", NULL, scale_shift},
    {"Eltwise", ".+", NULL, eltwise},
    {"Power", "f", NULL, power},
    {"PowerFile", "f", NULL, power_file},
    {"BatchNormalization", "f", NULL, batch_normalization},
    {"FullyConnected", "f?ff", NULL, fully_connected},
    {"InnerProduct", "f?ff", NULL, fully_connected},
    {"Gemm", "ff?f", "MatMul-1 transpose_a=$|false transpose_b=$|false", gemm},
    {"Quantize", "fffff", NULL, quantize},
    {"FakeQuantize", "fffff", NULL, quantize},
    {"Convert", ".", NULL, convert},
    {"Select", "boo", "Select-1"},

    {"Clamp", "f", "Clamp-1 min=$ max=$"},
    {"ReLU6", "f", "Clamp-1 min=0 max=$n|6"},
    {"ELU", "f", "Elu-1 alpha=$|1"},
    {"Sigmoid", "f", "Sigmoid-1"},
    {"Logistic", "f", "Sigmoid-1"},
    {"HardSigmoid", "f", NULL, hard_sigmoid},
    {"Selu", "f", NULL, selu},
    {"Softplus", "f", "SoftPlus-4"},
    {"Softsign", "f", "SoftSign-9"},
    {"Reciprocal", "f", NULL, reciprocal},
    {"Not", "b", "LogicalNot-1"},
    {"Abs", "o", "Abs-1"},
    {"Neg", "o", "Negative-1"},
    {"Negative", "o", "Negative-1"},
    {"Sign", "o", "Sign-1"},
    {"Ceil", "f", "Ceiling-1"},
    {"Ceiling", "f", "Ceiling-1"},
    {"Sqrt", "f", "Sqrt-1"},
    {"Floor", "f", "Floor-1"},
    {"Erf", "f", "Erf-1"},
    {"Exp", "f", "Exp-1"},
    {"Log", "f", "Log-1"},
    {"Sin", "f", "Sin-1"},
    {"Cos", "f", "Cos-1"},
    {"Tan", "f", "Tan-1"},
    {"Sinh", "f", "Sinh-1"},
    {"Cosh", "f", "Cosh-1"},
    {"TanH", "f", "Tanh-1"},
    {"Asin", "f", "Asin-1"},
    {"Acos", "f", "Acos-1"},
    {"Atan", "f", "Atan-1"},
    {"Asinh", "f", "Asinh-4"},
    {"Acosh", "f", "Acosh-4"},
    {"Atanh", "f", "Atanh-4"},

    {"SoftMax", "f", "SoftMax-8 axis=$|1"},
    {"LogSoftmax", "f", "LogSoftmax-5 axis=$|-1"},
    {"Norm", "f", NULL, local_norm},
    {"LRN", "f", NULL, local_norm},
    {"Normalize", "f?f", NULL, normalize},
    {"GRN", "f", "GRN-1 bias=$|0"},
    {"MVN", "f", "MVN-2 eps=$ across_channels=$|false normalize_variance=$|false"},

    {"ReduceAnd", "bi", "ReduceLogicalAnd-1", reduce},
    {"ReduceOr", "bi", "ReduceLogicalOr-1", reduce},
    {"ReduceMax", "oi", "ReduceMax-1", reduce},
    {"ReduceMin", "oi", "ReduceMin-1", reduce},
    {"ReduceMean", "oi", "ReduceMean-1", reduce},
    {"ReduceProd", "oi", "ReduceProd-1", reduce},
    {"ReduceSum", "oi", "ReduceSum-1", reduce},
    {"ReduceL1", "fi", "ReduceL1-4", reduce},
    {"ReduceL2", "fi", "ReduceL2-4", reduce},
    {"ReduceSumSquare", "oi", "ReduceSum-1", reduce_squares},
    {"ReduceLogSum", "fi", "ReduceSum-1", reduce_log},
    {"ReduceLogSumExp", "fi", "ReduceSum-1", reduce_log_exp},
    {0},
};
