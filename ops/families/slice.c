// Ops that read or replace a regular part of a tensor.
#include "ops/indexing.h"
#include "ops/rearrangement.h"

// The indices start, start + step, ... along one axis.
typedef struct {
    int64_t start, step, count;
} Progression;

static Status resolve_bounds(const OpCall *call, int64_t extent, int64_t start, int64_t stop,
                             int64_t step, Progression *picked) {
    REQUIRE(step != 0, call->error, "a step is zero");
    *picked = (Progression){.step = 1, .count = extent};
    if (extent == DYNAMIC || extent == 0)
        return OVR_OK;
    // Any longer step picks one element too, and could overflow a stride.
    step = clamp_i64(step, -extent, extent);
    start = clamp_i64(start < 0 ? start + extent : start, 0, step < 0 ? extent - 1 : extent);
    stop = clamp_i64(stop < 0 ? stop + extent : stop, step < 0 ? -1 : 0, extent);
    const int64_t count = step < 0 ? ceil_div(start - stop, -step) : ceil_div(stop - start, step);
    if (count > 0)
        *picked = (Progression){start, count > 1 ? step : 1, count};
    else
        picked->count = 0;
    return OVR_OK;
}

// The common length of the 1-D inputs from `first` on, or DYNAMIC.
static Status bounds_length(const OpCall *call, int first, int64_t *length) {
    *length = DYNAMIC;
    for (int i = first; i < call->in_count; i++) {
        TRY(op_require_shape(call, i, SHAPE(*length)));
        dim_merge(length, tensor_count(&call->in[i]));
    }
    return OVR_OK;
}

// ---- Slice and SliceScatter ----

// The inputs from `first` on are start, stop, step and, optionally, axes.
static Status walk_slice(const OpCall *call, int first, Rearrangement *walk) {
    const Shape *in = &call->in[0].shape;
    const Tensor *bounds = &call->in[first];
    const bool has_axes = call->in_count > first + 3;
    int64_t length;
    TRY(bounds_length(call, first, &length));
    *walk = rearrangement_identity(in);
    if (length == DYNAMIC || !op_has_values(call, INPUT(first + 3))) {
        walk->shape = shape_of_rank(in->rank);
        return OVR_OK;
    }
    const bool has_bounds = op_has_values(call, ~0U << first);
    unsigned seen = 0;
    for (int64_t i = 0; i < length; i++) {
        int axis;
        TRY(op_axis_once(call, has_axes ? index_value(&bounds[3], i) : i, in->rank, &seen, &axis));
        Progression picked = {.count = DYNAMIC};
        if (has_bounds)
            TRY(resolve_bounds(call, in->dims[axis], index_value(&bounds[0], i),
                               index_value(&bounds[1], i), index_value(&bounds[2], i), &picked));
        walk->shape.dims[axis] = picked.count;
        walk->start[axis] = picked.start;
        walk->step[axis] = picked.step;
    }
    return OVR_OK;
}

static Status describe_slice(const OpCall *call, Rearrangement *walk) {
    return walk_slice(call, 1, walk);
}

static Status types_slice_scatter(OpCall *call) {
    TRY(op_require_same_types(call, INPUT(0) | INPUT(1)));
    return op_require_integers(call, ~0U << 2);
}

static Status infer_slice_scatter(OpCall *call) {
    const int rank = call->in[0].shape.rank;
    int64_t length;
    TRY(op_require_rank(call, 1, rank, rank));
    TRY(bounds_length(call, 2, &length));
    return op_infer_same_shape(call);
}

static Status evaluate_slice_scatter(OpCall *call) {
    Rearrangement walk;
    TRY(walk_slice(call, 2, &walk));
    TRY(op_require_shape(call, 1, walk.shape));
    TRY(op_evaluate_copy(call));
    const Strides whole = strides_dense(&call->out[0].shape);
    const Strides to = rearrangement_strides(&walk, &whole);
    const Strides from = strides_dense(&walk.shape);
    strided_copy(&call->out[0], &to, &call->in[1], &from, &walk.shape);
    return OVR_OK;
}

// ---- StridedSlice ----

// A bit for each entry of the bounds. No valid slice has more entries than there are bits.
typedef struct {
    uint32_t open_begin, open_end, new_axis, shrink, ellipsis;
} StridedSliceAttrs;

enum { MOST_ENTRIES = 32 };

static uint32_t parse_mask(AttributeReader *reader, const char *name) {
    const Ints flags = attr_ints(reader, name);
    uint32_t mask = 0;
    for (int i = 0; i < flags.count && i < MOST_ENTRIES; i++) {
        attr_check(reader, flags.items[i] == 0 || flags.items[i] == 1, "%s may hold only 0 and 1",
                   name);
        mask |= (uint32_t)(flags.items[i] == 1) << i;
    }
    return mask;
}

static void parse_strided_slice(AttributeReader *reader, void *attrs) {
    StridedSliceAttrs *masks = attrs;
    masks->open_begin = parse_mask(reader, "begin_mask");
    masks->open_end = parse_mask(reader, "end_mask");
    masks->ellipsis = parse_mask(reader, "ellipsis_mask");
    masks->new_axis = parse_mask(reader, "new_axis_mask") & ~masks->ellipsis;
    masks->shrink = parse_mask(reader, "shrink_axis_mask");
    attr_check(reader, __builtin_popcount(masks->ellipsis) <= 1, "there is more than one ellipsis");
}

// Applies an entry of the bounds to an axis of the input.
static Status walk_entry(const OpCall *call, int entry, int axis, Rearrangement *walk) {
    const StridedSliceAttrs *masks = call->attrs;
    const int64_t extent = call->in[0].shape.dims[axis];
    const bool open_begin = masks->open_begin >> entry & 1;
    const bool open_end = masks->open_end >> entry & 1;
    if (masks->shrink >> entry & 1) {
        if (extent == DYNAMIC || !op_has_values(call, INPUT(1)))
            return OVR_OK;
        REQUIRE(extent > 0, call->error, "cannot pick an element from the empty axis %d", axis);
        return open_begin ? OVR_OK : op_read_position(call, 1, entry, extent, &walk->start[axis]);
    }
    Progression picked = {.count = DYNAMIC};
    if (op_has_values(call, (open_begin ? 0 : INPUT(1)) | (open_end ? 0 : INPUT(2)) | INPUT(3))) {
        const int64_t step = call->in_count > 3 ? index_value(&call->in[3], entry) : 1;
        const int64_t first = step < 0 ? INT64_MAX : 0;
        const int64_t last = step < 0 ? INT64_MIN : INT64_MAX;
        TRY(resolve_bounds(call, extent, open_begin ? first : index_value(&call->in[1], entry),
                           open_end ? last : index_value(&call->in[2], entry), step, &picked));
    }
    walk->start[axis] = picked.start;
    return rearrangement_add(walk, picked.count, axis, picked.step, call->error);
}

static Status walk_whole_axes(const OpCall *call, int count, int *axis, Rearrangement *walk) {
    for (const int end = *axis + count; *axis < end; ++*axis)
        TRY(rearrangement_add(walk, call->in[0].shape.dims[*axis], *axis, 1, call->error));
    return OVR_OK;
}

static Status describe_strided_slice(const OpCall *call, Rearrangement *walk) {
    const StridedSliceAttrs *masks = call->attrs;
    const int rank = call->in[0].shape.rank;
    int64_t length;
    TRY(bounds_length(call, 1, &length));
    if (length == DYNAMIC) {
        walk->shape = masks->new_axis | masks->shrink ? UNKNOWN_SHAPE : shape_of_rank(rank);
        return OVR_OK;
    }
    REQUIRE(length < MOST_ENTRIES, call->error, "the bounds have too many entries");
    const uint32_t entries = (1U << length) - 1;
    const int sliced = __builtin_popcount(entries & ~masks->new_axis & ~masks->ellipsis);
    REQUIRE(sliced <= rank, call->error, "cannot slice %d axes of shape %s", sliced,
            shape_text(&call->in[0].shape).text);
    int axis = 0;
    for (int entry = 0; entry < length; entry++) {
        if (masks->ellipsis >> entry & 1)
            TRY(walk_whole_axes(call, rank - sliced, &axis, walk));
        else if (masks->new_axis >> entry & 1)
            TRY(rearrangement_add(walk, 1, NO_AXIS, 0, call->error));
        else
            TRY(walk_entry(call, entry, axis++, walk));
    }
    return walk_whole_axes(call, rank - axis, &axis, walk);
}

const Op slice_ops[] = {
    {.name = "Slice",
     .versions = OPSET(8),
     .min_inputs = 4,
     .max_inputs = 5,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4),
     .variant = &(const Rearranger){describe_slice},
     .types = op_types_indexed,
     .infer = op_infer_rearrangement,
     .evaluate = op_evaluate_rearrangement},
    {.name = "StridedSlice",
     .versions = OPSET(1),
     .min_inputs = 3,
     .max_inputs = 4,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2) | INPUT(3),
     .variant = &(const Rearranger){describe_strided_slice},
     .attrs_size = sizeof(StridedSliceAttrs),
     .parse = parse_strided_slice,
     .types = op_types_indexed,
     .infer = op_infer_rearrangement,
     .evaluate = op_evaluate_rearrangement},
    {.name = "SliceScatter",
     .versions = OPSET(15),
     .min_inputs = 5,
     .max_inputs = 6,
     .flags = OP_STRINGS,
     .types = types_slice_scatter,
     .infer = infer_slice_scatter,
     .evaluate = evaluate_slice_scatter},
    {0},
};
