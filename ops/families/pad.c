// Ops that move elements along their own axes: Pad, Roll and ReverseSequence.
#include "ops/indexing.h"
#include "ops/movement.h"

// For each axis, the input coordinate behind each output coordinate, or -1 for the fill value.
typedef struct {
    int64_t *sources[MAX_RANK];
} AxisMaps;

static Status allocate_maps(const OpCall *call, AxisMaps *maps) {
    const Shape *out = &call->out[0].shape;
    for (int axis = 0; axis < out->rank; axis++) {
        maps->sources[axis] = OP_SCRATCH(call, int64_t, out->dims[axis]);
        REQUIRE_MEMORY(maps->sources[axis], call->error);
    }
    return OVR_OK;
}

static void copy_mapped_row(Tensor *out, int64_t to, const Tensor *in, int64_t from,
                            const int64_t *sources, int64_t width) {
    for (int64_t x = 0, end = 1; x < width; x = end++) {
        if (sources[x] < 0)
            continue;
        while (end < width && sources[end] == sources[end - 1] + 1)
            end++;
        tensor_copy(out, to + x, in, from + sources[x], end - x);
    }
}

// Leaves the elements that have no source as they are.
static Status copy_mapped(OpCall *call, const AxisMaps *maps) {
    Shape rows = call->out[0].shape;
    if (rows.rank < 1)
        return op_evaluate_copy(call);
    const int last = --rows.rank;
    const Strides strides = strides_dense(&call->in[0].shape);
    int64_t index[MAX_RANK] = {0};
    int64_t to = 0;
    do {
        int64_t from = 0;
        for (int axis = 0; axis < last && from >= 0; axis++) {
            const int64_t source = maps->sources[axis][index[axis]];
            from = source < 0 ? -1 : from + source * strides.step[axis];
        }
        if (from >= 0)
            copy_mapped_row(&call->out[0], to, &call->in[0], from, maps->sources[last],
                            rows.dims[last]);
        to += rows.dims[last];
    } while (index_next(index, &rows));
    return OVR_OK;
}

// ---- Pad ----

static void parse_pad(AttributeReader *reader, void *attrs) {
    ((PadAttrs *)attrs)->mode =
        attr_enum(reader, "pad_mode", "constant|edge|reflect|symmetric", PAD_CONSTANT);
}

static Status types_pad(OpCall *call) {
    TRY(op_require_integers(call, INPUT(1) | INPUT(2)));
    return pad_value(call) ? op_require_same_types(call, INPUT(0) | INPUT(3)) : OVR_OK;
}

static int64_t widest_pad(PadMode mode, int64_t extent) {
    switch (mode) {
    case PAD_EDGE: return extent ? INT64_MAX : 0;
    case PAD_REFLECT: return max_i64(extent - 1, 0);
    case PAD_SYMMETRIC: return extent;
    default: return INT64_MAX;
    }
}

static Status infer_pad(OpCall *call) {
    const PadMode mode = ((const PadAttrs *)call->attrs)->mode;
    const Shape *in = &call->in[0].shape;
    Shape *out = &call->out[0].shape;
    TRY(op_require_shape(call, 1, SHAPE(in->rank)));
    TRY(op_require_shape(call, 2, SHAPE(in->rank)));
    if (pad_value(call))
        TRY(op_require_scalar(call, 3));
    *out = shape_of_rank(in->rank);
    if (!op_has_values(call, INPUT(1) | INPUT(2)))
        return OVR_OK;
    PadAmounts pads;
    TRY(pad_amounts(call, &pads));
    for (int axis = 0; axis < in->rank; axis++) {
        if (in->dims[axis] == DYNAMIC)
            continue;
        const int64_t widest = max_i64(pads.begin[axis], pads.end[axis]);
        REQUIRE(widest <= widest_pad(mode, in->dims[axis]), call->error,
                "axis %d of %s is too short to supply a pad of %" PRId64, axis, shape_text(in).text,
                widest);
        out->dims[axis] = max_i64(pads.begin[axis] + in->dims[axis] + pads.end[axis], 0);
    }
    return OVR_OK;
}

static Status evaluate_pad(OpCall *call) {
    const PadMode mode = ((const PadAttrs *)call->attrs)->mode;
    Tensor *out = &call->out[0];
    PadAmounts pads;
    AxisMaps maps;
    TRY(pad_amounts(call, &pads));
    TRY(allocate_maps(call, &maps));
    for (int axis = 0; axis < out->shape.rank; axis++)
        for (int64_t i = 0; i < out->shape.dims[axis]; i++)
            maps.sources[axis][i] =
                pad_source(mode, i, pads.begin[axis], call->in[0].shape.dims[axis]);
    if (mode == PAD_CONSTANT)
        tensor_fill(out, 0, tensor_count(out), pad_value(call));
    return copy_mapped(call, &maps);
}

// ---- Roll ----

static Status infer_roll(OpCall *call) {
    TRY(op_require_rank(call, 1, 0, 1));
    TRY(op_require_rank(call, 2, 0, 1));
    const int64_t shifts = tensor_count(&call->in[1]);
    REQUIRE(shifts == 1 || dims_compatible(shifts, tensor_count(&call->in[2])), call->error,
            "there must be one shift, or one for each axis");
    return op_infer_same_shape(call);
}

static Status evaluate_roll(OpCall *call) {
    int64_t shifts[MAX_RANK];
    TRY(roll_shifts(call, shifts));
    const Shape *shape = &call->out[0].shape;
    AxisMaps maps;
    TRY(allocate_maps(call, &maps));
    for (int axis = 0; axis < shape->rank; axis++)
        for (int64_t i = 0; i < shape->dims[axis]; i++)
            maps.sources[axis][i] = (i - shifts[axis] + shape->dims[axis]) % shape->dims[axis];
    return copy_mapped(call, &maps);
}

// ---- ReverseSequence ----

typedef struct {
    int64_t batch_axis, sequence_axis;
} ReverseSequenceAttrs;

static void parse_reverse_sequence(AttributeReader *reader, void *attrs) {
    *(ReverseSequenceAttrs *)attrs =
        (ReverseSequenceAttrs){attr_int(reader, "batch_axis", 0), attr_int(reader, "seq_axis", 1)};
}

static Status sequence_axes(const OpCall *call, int *batch, int *sequence) {
    const ReverseSequenceAttrs *attrs = call->attrs;
    TRY(op_axis(call, attrs->batch_axis, call->in[0].shape.rank, batch));
    TRY(op_axis(call, attrs->sequence_axis, call->in[0].shape.rank, sequence));
    REQUIRE(*batch != *sequence, call->error, "batch_axis and seq_axis must differ");
    return OVR_OK;
}

static Status infer_reverse_sequence(OpCall *call) {
    int batch, sequence;
    TRY(sequence_axes(call, &batch, &sequence));
    TRY(op_require_shape(call, 1, SHAPE(call->in[0].shape.dims[batch])));
    return op_infer_same_shape(call);
}

static Status evaluate_reverse_sequence(OpCall *call) {
    const Shape *shape = &call->in[0].shape;
    int batch, sequence;
    TRY(sequence_axes(call, &batch, &sequence));
    TRY(op_evaluate_copy(call));
    Strides to = strides_dense(shape);
    Shape reversed = *shape;
    reversed.dims[batch] = 1;
    for (int64_t i = 0; i < shape->dims[batch]; i++, to.offset += to.step[batch]) {
        const int64_t length = index_value(&call->in[1], i);
        REQUIRE(length >= 0 && length <= shape->dims[sequence], call->error,
                "a length of %" PRId64 " does not fit sequences of %" PRId64, length,
                shape->dims[sequence]);
        reversed.dims[sequence] = length;
        Strides from = to;
        from.offset += (length - 1) * to.step[sequence];
        from.step[sequence] = -to.step[sequence];
        strided_copy(&call->out[0], &to, &call->in[0], &from, &reversed);
    }
    return OVR_OK;
}

const Op pad_ops[] = {
    {.name = "Pad",
     .versions = OPSET(1) | OPSET(12),
     .min_inputs = 3,
     .max_inputs = 4,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2),
     .attrs_size = sizeof(PadAttrs),
     .parse = parse_pad,
     .types = types_pad,
     .infer = infer_pad,
     .evaluate = evaluate_pad},
    {.name = "Roll",
     .versions = OPSET(7),
     .min_inputs = 3,
     .flags = OP_STRINGS,
     .types = op_types_indexed,
     .infer = infer_roll,
     .evaluate = evaluate_roll},
    {.name = "ReverseSequence",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(ReverseSequenceAttrs),
     .parse = parse_reverse_sequence,
     .types = op_types_loosely_indexed,
     .infer = infer_reverse_sequence,
     .evaluate = evaluate_reverse_sequence},
    {0},
};
