// Joining and splitting tensors along an axis.
#include "ops/indexing.h"
#include "ops/movement.h"
#include "ops/rearrangement.h"

// ---- Concat ----

static void parse_concat(AttributeReader *reader, void *attrs) {
    ((ConcatAttrs *)attrs)->axis = attr_int(reader, attr_required(reader, "axis"), 0);
}

static bool join_shape(Shape *joined, const Shape *part, int axis) {
    if (part->rank == DYNAMIC) {
        joined->dims[axis] = DYNAMIC;
        return true;
    }
    bool fits = part->rank == joined->rank;
    for (int i = 0; fits && i < part->rank; i++) {
        if (i == axis)
            joined->dims[i] = dim_add(joined->dims[i], part->dims[i]);
        else
            fits = dim_merge(&joined->dims[i], part->dims[i]);
    }
    return fits;
}

static Status infer_concat(OpCall *call) {
    const Shape *first = &call->in[0].shape;
    for (int i = 1; i < call->in_count && first->rank == DYNAMIC; i++)
        first = &call->in[i].shape;
    if (first->rank == DYNAMIC)
        return OVR_OK;
    int axis;
    TRY(op_axis(call, ((const ConcatAttrs *)call->attrs)->axis, first->rank, &axis));
    Shape *out = &call->out[0].shape;
    *out = *first;
    out->dims[axis] = 0;
    for (int i = 0; i < call->in_count; i++)
        REQUIRE(join_shape(out, &call->in[i].shape, axis), call->error,
                "cannot join %s and %s along axis %d", shape_text(first).text,
                shape_text(&call->in[i].shape).text, axis);
    return OVR_OK;
}

static Status evaluate_concat(OpCall *call) {
    Tensor *out = &call->out[0];
    int axis;
    TRY(op_axis(call, ((const ConcatAttrs *)call->attrs)->axis, out->shape.rank, &axis));
    Strides to = strides_dense(&out->shape);
    for (int i = 0; i < call->in_count; i++) {
        const Tensor *part = &call->in[i];
        const Strides from = strides_dense(&part->shape);
        strided_copy(out, &to, part, &from, &part->shape);
        to.offset += part->shape.dims[axis] * to.step[axis];
    }
    return OVR_OK;
}

// ---- Split and VariadicSplit ----

// Gives every output the input's shape, with the split axis left open. Without the axis's value,
// `axis` becomes NO_AXIS and only the rank is known.
static Status outline_parts(OpCall *call, int *axis) {
    const Shape *in = &call->in[0].shape;
    Shape part = shape_of_rank(in->rank);
    *axis = NO_AXIS;
    if (op_has_values(call, INPUT(1))) {
        TRY(op_read_axis(call, 1, in->rank, axis));
        part = *in;
        part.dims[*axis] = DYNAMIC;
    }
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape = part;
    return OVR_OK;
}

static Status describe_first_part(const OpCall *call, Rearrangement *walk) {
    *walk = rearrangement_identity(&call->out[0].shape);
    return op_read_axis(call, 1, call->in[0].shape.rank, &walk->cut_axis);
}

static void parse_split(AttributeReader *reader, void *attrs) {
    (void)attrs;
    const int64_t parts = attr_int(reader, attr_required(reader, "num_splits"), 1);
    attr_check(reader, parts > 0 && parts == reader->output_count,
               "num_splits is %" PRId64 ", but there are %d outputs", parts, reader->output_count);
}

static Status infer_split(OpCall *call) {
    int axis;
    TRY(outline_parts(call, &axis));
    const int64_t extent = axis == NO_AXIS ? DYNAMIC : call->in[0].shape.dims[axis];
    if (extent == DYNAMIC)
        return OVR_OK;
    REQUIRE(extent % call->out_count == 0, call->error,
            "%" PRId64 " elements do not divide into %d equal parts", extent, call->out_count);
    for (int i = 0; i < call->out_count; i++)
        call->out[i].shape.dims[axis] = extent / call->out_count;
    return OVR_OK;
}

static Status infer_variadic_split(OpCall *call) {
    int axis;
    TRY(op_require_shape(call, 2, SHAPE(call->out_count)));
    TRY(outline_parts(call, &axis));
    if (axis == NO_AXIS || !op_has_values(call, INPUT(2)))
        return OVR_OK;
    int64_t total = 0;
    int64_t *rest = NULL;
    for (int i = 0; i < call->out_count; i++) {
        int64_t *length = &call->out[i].shape.dims[axis];
        *length = index_value(&call->in[2], i);
        REQUIRE(*length >= (rest ? 0 : -1), call->error,
                "lengths cannot be negative, but for one -1");
        if (*length == -1)
            rest = length;
        else
            total = saturating_add(total, *length);
    }
    const int64_t extent = call->in[0].shape.dims[axis];
    if (extent == DYNAMIC)
        return OVR_OK;
    REQUIRE(rest ? total <= extent : total == extent, call->error,
            "the lengths add up to %" PRId64 ", but the axis has %" PRId64 " elements", total,
            extent);
    if (rest)
        *rest = extent - total;
    return OVR_OK;
}

static const Rearranger PARTS = {describe_first_part};

const Op concat_ops[] = {
    {.name = "Concat",
     .versions = OPSET(1),
     .min_inputs = 1,
     .max_inputs = OP_ANY,
     .flags = OP_ANY_RANK | OP_STRINGS,
     .attrs_size = sizeof(ConcatAttrs),
     .parse = parse_concat,
     .types = op_types_all_same,
     .infer = infer_concat,
     .evaluate = evaluate_concat},
    {.name = "Split",
     .versions = OPSET(1),
     .min_inputs = 2,
     .outputs = OP_ANY,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1),
     .variant = &PARTS,
     .parse = parse_split,
     .types = op_types_indexed,
     .infer = infer_split,
     .evaluate = op_evaluate_rearrangement},
    {.name = "VariadicSplit",
     .versions = OPSET(1),
     .min_inputs = 3,
     .outputs = OP_ANY,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2),
     .variant = &PARTS,
     .types = op_types_indexed,
     .infer = infer_variadic_split,
     .evaluate = op_evaluate_rearrangement},
    {0},
};
