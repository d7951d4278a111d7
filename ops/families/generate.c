// Ops that make a tensor from a few numbers.
#include "ops/indexing.h"
#include "ops/number.h"

#include <math.h>

typedef struct {
    ElementType type; // OVR_UNDEFINED where it is the inputs'
} GeneratedAttrs;

// ---- Range ----

enum { START, STOP, STEP };

static void parse_range(AttributeReader *reader, void *attrs) {
    if (reader->version >= 4)
        ((GeneratedAttrs *)attrs)->type =
            attr_type(reader, attr_required(reader, "output_type"), OVR_UNDEFINED);
}

static Status types_range(OpCall *call) {
    const ElementType type = ((const GeneratedAttrs *)call->attrs)->type;
    if (type == OVR_UNDEFINED)
        TRY(op_require_same_types(call, ~0U));
    else
        call->out[0].type = type;
    REQUIRE(call->out[0].type != OVR_BOOLEAN, call->error, "a range cannot be boolean");
    return OVR_OK;
}

static Status count_floats(const OpCall *call, int64_t *count) {
    const double start = tensor_get_float(&call->in[START], 0);
    const double stop = tensor_get_float(&call->in[STOP], 0);
    const double step = tensor_get_float(&call->in[STEP], 0);
    REQUIRE(isfinite(start) && isfinite(stop) && isfinite(step), call->error,
            "start, stop and step must be finite");
    REQUIRE(step != 0, call->error, "the step is zero");
    double steps = (stop - start) / step;
    // In f32, 0.01 is a little less than a hundredth. Dividing in f32 still gives 100 steps to 1.
    if (op_input_type(call, STEP) != OVR_F64 && steps < 0x1p24)
        steps = round_to_type(OVR_F32, steps);
    *count = max_i64(saturating_truncate(ceil(steps)), 0);
    return OVR_OK;
}

// Unsigned arithmetic holds the distance between any two 64-bit integers.
static Status count_integers(const OpCall *call, int64_t *count) {
    const int64_t start = tensor_get_int(&call->in[START], 0);
    const int64_t stop = tensor_get_int(&call->in[STOP], 0);
    const int64_t step = tensor_get_int(&call->in[STEP], 0);
    REQUIRE(step != 0, call->error, "the step is zero");
    const bool is_unsigned = call->in[START].type == OVR_U64 && call->in[STOP].type == OVR_U64;
    const bool descends = step < 0 && call->in[STEP].type != OVR_U64;
    const int64_t low = descends ? stop : start;
    const int64_t high = descends ? start : stop;
    const uint64_t stride = descends ? -(uint64_t)step : (uint64_t)step;
    const uint64_t more = ((uint64_t)high - (uint64_t)low - 1) / stride;
    if (is_unsigned ? (uint64_t)low >= (uint64_t)high : low >= high)
        *count = 0;
    else
        *count = more < INT64_MAX ? (int64_t)more + 1 : INT64_MAX;
    return OVR_OK;
}

static Status infer_range(OpCall *call) {
    for (int i = 0; i < call->in_count; i++)
        TRY(op_require_scalar(call, i));
    int64_t count = DYNAMIC;
    if (op_has_values(call, ~0U))
        TRY(type_is_float(call->out[0].type) ? count_floats(call, &count)
                                             : count_integers(call, &count));
    call->out[0].shape = SHAPE(count);
    return OVR_OK;
}

static Status evaluate_range(OpCall *call) {
    Tensor *out = &call->out[0];
    const ElementType kind = type_is_float(out->type) ? OVR_F64 : OVR_I64;
    const Number start = scalar_as(kind, &call->in[START]), step = scalar_as(kind, &call->in[STEP]);
    Number values[256];
    for (int64_t first = 0; first < out->shape.dims[0]; first += COUNT_OF(values)) {
        const int64_t count = min_i64(COUNT_OF(values), out->shape.dims[0] - first);
        for (int64_t i = 0; i < count; i++)
            values[i] =
                number_add(kind, start, number_multiply(kind, number_of(kind, first + i), step));
        tensor_write(out, first, count, kind, values);
    }
    return OVR_OK;
}

// ---- OneHot ----

enum { INDICES, DEPTH, ON_VALUE, OFF_VALUE };

typedef struct {
    int64_t axis;
    bool wraps_negative;
} OneHotAttrs;

static void parse_one_hot(AttributeReader *reader, void *attrs) {
    OneHotAttrs *one_hot = attrs;
    one_hot->axis = attr_int(reader, attr_required(reader, "axis"), 0);
    one_hot->wraps_negative =
        reader->version >= 16 &&
        attr_enum(reader, "negative_indices_mode", "ignore_negative,ignore-negative|normalize", 0);
}

static Status types_one_hot(OpCall *call) {
    TRY(op_require_integers(call, INPUT(INDICES) | INPUT(DEPTH)));
    call->out[0].type = op_input_type(call, ON_VALUE);
    return op_require_same_types(call, INPUT(ON_VALUE) | INPUT(OFF_VALUE));
}

static Status one_hot_axis(const OpCall *call, int *axis) {
    const OneHotAttrs *attrs = call->attrs;
    return op_axis(call, attrs->axis, call->in[INDICES].shape.rank + 1, axis);
}

static Status infer_one_hot(OpCall *call) {
    const Shape *indices = &call->in[INDICES].shape;
    int axis;
    int64_t depth;
    TRY(one_hot_axis(call, &axis));
    TRY(op_read_extent(call, DEPTH, &depth));
    TRY(op_require_scalar(call, ON_VALUE));
    TRY(op_require_scalar(call, OFF_VALUE));
    Shape *out = &call->out[0].shape;
    *out = *indices;
    out->rank = axis;
    TRY(shape_append(out, depth, call->error));
    return shape_append_dims(out, indices, axis, indices->rank, call->error);
}

static OpSlicing slicing_of_one_hot(const OpCall *call) {
    const OneHotAttrs *attrs = call->attrs;
    return (OpSlicing){axis_from_start(attrs->axis, call->out[0].shape.rank), INPUT(INDICES)};
}

static Status evaluate_one_hot(OpCall *call) {
    const bool wraps_negative = ((const OneHotAttrs *)call->attrs)->wraps_negative;
    Tensor *out = &call->out[0];
    int axis;
    TRY(one_hot_axis(call, &axis));
    const AxisSplit split = shape_split(&out->shape, axis);
    const int64_t total = split.outer * split.inner;
    tensor_fill(out, 0, tensor_count(out), &call->in[OFF_VALUE]);
    ovr_string room = {0}; // the widest element
    Tensor on = {out->type, SCALAR_SHAPE, &room};
    tensor_copy(&on, 0, &call->in[ON_VALUE], 0, 1);
    int64_t places[256];
    for (int64_t first = 0, item = 0, within = 0; first < total; first += COUNT_OF(places)) {
        const int64_t count = min_i64(COUNT_OF(places), total - first);
        int64_t found = 0;
        index_values(&call->in[INDICES], first, count, places);
        for (int64_t i = 0; i < count; i++) {
            const int64_t hot = places[i] + (places[i] < 0 && wraps_negative ? split.extent : 0);
            if (hot >= 0 && hot < split.extent)
                places[found++] = (item * split.extent + hot) * split.inner + within;
            within = within + 1 < split.inner ? within + 1 : 0;
            item += within == 0;
        }
        tensor_put(out, places, found, 1, &on, 0);
    }
    return OVR_OK;
}

// ---- Eye ----

enum { ROWS, COLUMNS, DIAGONAL, BATCH_SHAPE };

static void parse_eye(AttributeReader *reader, void *attrs) {
    ((GeneratedAttrs *)attrs)->type =
        attr_type(reader, attr_required(reader, "output_type"), OVR_UNDEFINED);
}

static Status types_eye(OpCall *call) {
    call->out[0].type = ((const GeneratedAttrs *)call->attrs)->type;
    return op_require_integers(call, ~0U);
}

static Status infer_eye(OpCall *call) {
    int64_t rows, columns;
    TRY(op_read_extent(call, ROWS, &rows));
    TRY(op_read_extent(call, COLUMNS, &columns));
    TRY(op_require_scalar(call, DIAGONAL));
    Shape *out = &call->out[0].shape;
    *out = SCALAR_SHAPE;
    if (call->in_count > BATCH_SHAPE)
        TRY(op_read_shape(call, BATCH_SHAPE, out));
    if (out->rank == DYNAMIC)
        return OVR_OK;
    return shape_append_dims(out, &SHAPE(rows, columns), 0, 2, call->error);
}

static Status evaluate_eye(OpCall *call) {
    Tensor *out = &call->out[0];
    const AxisSplit split = shape_split(&out->shape, out->shape.rank - 2);
    const int64_t diagonal = index_value(&call->in[DIAGONAL], 0);
    tensor_clear(out);
    for (int64_t row = 0; row < split.outer * split.extent; row++) {
        const int64_t column = saturating_add(row % split.extent, diagonal);
        if (column >= 0 && column < split.inner)
            tensor_set_int(out, row * split.inner + column, 1);
    }
    return OVR_OK;
}

const Op generate_ops[] = {
    {.name = "Range",
     .versions = OPSET(1) | OPSET(4),
     .min_inputs = 3,
     .flags = OP_ANY_RANK,
     .shape_inputs = INPUT(START) | INPUT(STOP) | INPUT(STEP),
     .attrs_size = sizeof(GeneratedAttrs),
     .parse = parse_range,
     .types = types_range,
     .infer = infer_range,
     .evaluate = evaluate_range},
    {.name = "OneHot",
     .versions = OPSET(1) | OPSET(16),
     .min_inputs = 4,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(DEPTH),
     .attrs_size = sizeof(OneHotAttrs),
     .parse = parse_one_hot,
     .types = types_one_hot,
     .infer = infer_one_hot,
     .slicing = slicing_of_one_hot,
     .evaluate = evaluate_one_hot},
    {.name = "Eye",
     .versions = OPSET(9),
     .min_inputs = 3,
     .max_inputs = 4,
     .flags = OP_ANY_RANK,
     .shape_inputs = INPUT(ROWS) | INPUT(COLUMNS) | INPUT(BATCH_SHAPE),
     .attrs_size = sizeof(GeneratedAttrs),
     .parse = parse_eye,
     .types = types_eye,
     .infer = infer_eye,
     .evaluate = evaluate_eye},
    {0},
};
