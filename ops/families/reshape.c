// Ops that read or change a shape and leave the elements in their order.
#include "ops/indexing.h"

// ---- ShapeOf ----

typedef struct {
    ElementType type;
} ShapeOfAttrs;

static void parse_shape_of(AttributeReader *reader, void *attrs) {
    ((ShapeOfAttrs *)attrs)->type =
        reader->version >= 3 ? attr_index_type(reader, "output_type", OVR_I64) : OVR_I64;
}

static Status types_shape_of(OpCall *call) {
    call->out[0].type = ((const ShapeOfAttrs *)call->attrs)->type;
    return OVR_OK;
}

static Status infer_shape_of(OpCall *call) {
    call->out[0].shape = SHAPE(call->in[0].shape.rank);
    return OVR_OK;
}

static Status evaluate_shape_of(OpCall *call) {
    const Shape *shape = &call->in[0].shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        REQUIRE(call->out[0].type == OVR_I64 || shape->dims[axis] <= INT32_MAX, call->error,
                "shape %s does not fit in i32", shape_text(shape).text);
        tensor_set_int(&call->out[0], axis, shape->dims[axis]);
    }
    return OVR_OK;
}

// ---- Reshape ----

typedef struct {
    bool special_zero;
} ReshapeAttrs;

static void parse_reshape(AttributeReader *reader, void *attrs) {
    ((ReshapeAttrs *)attrs)->special_zero = attr_bool(reader, "special_zero", false);
}

// The dimensions that a zero copies cancel out on both sides, so they may be unknown or empty.
static Status resolve_wildcard(const OpCall *call, unsigned copied, int wildcard, Shape *out) {
    const Shape *in = &call->in[0].shape;
    int64_t available = 1;
    int64_t taken = 1;
    for (int axis = 0; axis < in->rank; axis++)
        if (!(copied >> axis & 1))
            available = dim_multiply(available, in->dims[axis]);
    for (int axis = 0; axis < out->rank; axis++)
        if (!(copied >> axis & 1) && axis != wildcard)
            taken = dim_multiply(taken, out->dims[axis]);
    if (in->rank != DYNAMIC && available != DYNAMIC) {
        REQUIRE(taken ? available % taken == 0 : available == 0, call->error,
                "cannot reshape %s to %s", shape_text(in).text, shape_text(out).text);
        out->dims[wildcard] = taken ? available / taken : 0;
    }
    return OVR_OK;
}

static Status apply_pattern(const OpCall *call, Shape *out) {
    const Shape *in = &call->in[0].shape;
    const bool special_zero = ((const ReshapeAttrs *)call->attrs)->special_zero;
    const int64_t rank = tensor_count(&call->in[1]);
    unsigned copied = 0;
    int wildcard = -1;
    *out = SCALAR_SHAPE;
    for (int axis = 0; axis < rank; axis++) {
        int64_t dim = index_value(&call->in[1], axis);
        REQUIRE(dim >= -1, call->error, "the new shape has the dimension %" PRId64, dim);
        if (dim == -1) {
            REQUIRE(wildcard < 0, call->error, "the new shape has more than one -1");
            wildcard = axis;
        } else if (dim == 0 && special_zero) {
            REQUIRE(in->rank == DYNAMIC || axis < in->rank, call->error,
                    "the new shape copies dimension %d of %s", axis, shape_text(in).text);
            dim = in->rank == DYNAMIC ? DYNAMIC : in->dims[axis];
            copied |= 1U << axis;
        }
        TRY(shape_append(out, dim, call->error));
    }
    return wildcard < 0 ? OVR_OK : resolve_wildcard(call, copied, wildcard, out);
}

static Status infer_reshape(OpCall *call) {
    const Shape *in = &call->in[0].shape;
    const Tensor *pattern = &call->in[1];
    Shape *out = &call->out[0].shape;
    TRY(op_require_rank(call, 1, 0, 1));
    if (pattern->shape.rank == 0) // the converter's way to ask for a scalar
        *out = SCALAR_SHAPE;
    else if (tensor_has_values(pattern))
        TRY(apply_pattern(call, out));
    else
        return op_read_shape(call, 1, out);
    REQUIRE(dims_compatible(shape_count(in), shape_count(out)), call->error,
            "cannot reshape %s to %s", shape_text(in).text, shape_text(out).text);
    return OVR_OK;
}

// ---- Squeeze and Unsqueeze ----

typedef struct {
    bool allow_axis_skip;
} SqueezeAttrs;

static void parse_squeeze(AttributeReader *reader, void *attrs) {
    ((SqueezeAttrs *)attrs)->allow_axis_skip =
        reader->version >= 15 && attr_bool(reader, "allow_axis_skip", false);
}

// Whether the graph was inferred on the assumption that this axis would turn out to be 1.
static bool was_assumed_unit(const OpCall *call, int axis) {
    const Shape *declared = &call->node->inputs[0]->shape;
    return axis < declared->rank && declared->dims[axis] == DYNAMIC &&
           call->node->outputs[0].shape.rank != DYNAMIC;
}

static Status infer_squeeze(OpCall *call) {
    const Shape *in = &call->in[0].shape;
    unsigned listed = 0;
    if (call->in_count > 1) {
        if (!op_has_values(call, INPUT(1)))
            return OVR_OK;
        TRY(op_read_axes(call, 1, in->rank, &listed));
    }
    const bool may_skip = !listed || ((const SqueezeAttrs *)call->attrs)->allow_axis_skip;
    Shape out = SCALAR_SHAPE;
    for (int axis = 0; axis < in->rank; axis++) {
        const int64_t dim = in->dims[axis];
        const bool selected = !listed || listed >> axis & 1;
        if (selected && dim == DYNAMIC && may_skip)
            return OVR_OK;
        if (selected && dims_compatible(dim, 1))
            continue;
        REQUIRE(!selected || !was_assumed_unit(call, axis), call->error,
                "cannot squeeze axis %d of %s", axis, shape_text(in).text);
        out.dims[out.rank++] = dim;
    }
    call->out[0].shape = out;
    return OVR_OK;
}

static Status infer_unsqueeze(OpCall *call) {
    const Shape *in = &call->in[0].shape;
    Shape *out = &call->out[0].shape;
    const int64_t added = tensor_count(&call->in[1]);
    if (added == DYNAMIC)
        return OVR_OK;
    *out = shape_of_rank(in->rank);
    for (int64_t i = 0; i < added; i++)
        TRY(shape_append(out, DYNAMIC, call->error));
    if (!op_has_values(call, INPUT(1)))
        return OVR_OK;
    unsigned inserted;
    TRY(op_read_axes(call, 1, out->rank, &inserted));
    REQUIRE(__builtin_popcount(inserted) == added, call->error, "an axis is listed twice");
    for (int axis = 0, source = 0; axis < out->rank; axis++)
        out->dims[axis] = inserted >> axis & 1 ? 1 : in->dims[source++];
    return OVR_OK;
}

const Op reshape_ops[] = {
    {.name = "ShapeOf",
     .versions = OPSET(1) | OPSET(3),
     .min_inputs = 1,
     .flags = OP_ANY_RANK | OP_READS_SHAPE | OP_STRINGS,
     .attrs_size = sizeof(ShapeOfAttrs),
     .parse = parse_shape_of,
     .types = types_shape_of,
     .infer = infer_shape_of,
     .evaluate = evaluate_shape_of},
    {.name = "Reshape",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_ANY_RANK | OP_STRINGS,
     .shape_inputs = INPUT(1),
     .attrs_size = sizeof(ReshapeAttrs),
     .parse = parse_reshape,
     .types = op_types_indexed,
     .infer = infer_reshape,
     .evaluate = op_evaluate_copy},
    {.name = "Squeeze",
     .versions = OPSET(1) | OPSET(15),
     .min_inputs = 1,
     .max_inputs = 2,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1),
     .attrs_size = sizeof(SqueezeAttrs),
     .parse = parse_squeeze,
     .types = op_types_loosely_indexed,
     .infer = infer_squeeze,
     .evaluate = op_evaluate_copy},
    {.name = "Unsqueeze",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1),
     .types = op_types_loosely_indexed,
     .infer = infer_unsqueeze,
     .evaluate = op_evaluate_copy},
    {.name = "Identity",
     .versions = OPSET(16),
     .min_inputs = 1,
     .flags = OP_STRINGS,
     .infer = op_infer_same_shape,
     .evaluate = op_evaluate_copy},
    {0},
};
