// Ops that reorder or repeat whole axes.
#include "ops/indexing.h"
#include "ops/rearrangement.h"

// ---- Transpose ----

static Status describe_transpose(const OpCall *call, Rearrangement *walk) {
    const Shape *in = &call->in[0].shape;
    const int64_t listed = tensor_count(&call->in[1]);
    TRY(op_require_rank(call, 1, 1, 1));
    REQUIRE(listed == 0 || dims_compatible(listed, in->rank), call->error,
            "the order lists %" PRId64 " axes for shape %s", listed, shape_text(in).text);
    if (in->rank == DYNAMIC || !op_has_values(call, INPUT(1))) {
        const bool order_gives_rank = listed > 0 && listed <= MAX_RANK;
        walk->shape = shape_of_rank(order_gives_rank ? (int)listed : in->rank);
        return OVR_OK;
    }
    unsigned seen = 0;
    for (int i = 0; i < in->rank; i++) {
        int axis = in->rank - 1 - i; // an empty order reverses the axes
        if (listed)
            TRY(op_axis_once(call, index_value(&call->in[1], i), in->rank, &seen, &axis));
        TRY(rearrangement_add(walk, in->dims[axis], axis, 1, call->error));
    }
    return OVR_OK;
}

// ---- Broadcast ----

typedef enum { TARGET_NUMPY, TARGET_EXPLICIT, TARGET_BIDIRECTIONAL, TARGET_PDPD } BroadcastMode;

typedef struct {
    BroadcastMode mode;
} BroadcastAttrs;

static void parse_broadcast(AttributeReader *reader, void *attrs) {
    const char *modes =
        reader->version >= 3 ? "numpy|explicit,none|bidirectional|pdpd" : "numpy|explicit,none";
    const BroadcastMode mode = attr_enum(reader, "mode", modes, TARGET_NUMPY);
    attr_check(reader, mode != TARGET_EXPLICIT || reader->input_count == 3,
               "explicit mode needs an axes mapping");
    ((BroadcastAttrs *)attrs)->mode = mode;
}

static Status types_broadcast(OpCall *call) {
    const bool is_explicit = ((const BroadcastAttrs *)call->attrs)->mode == TARGET_EXPLICIT;
    return op_require_integers(call, is_explicit ? INPUT(1) | INPUT(2) : INPUT(1));
}

// The output axis that each input axis lands on.
static Status map_axes(const OpCall *call, BroadcastMode mode, int rank, int *targets) {
    const Shape *in = &call->in[0].shape;
    REQUIRE(in->rank <= rank, call->error, "cannot broadcast %s to rank %d", shape_text(in).text,
            rank);
    // A file does not hold the axis at which pdpd aligns a lower rank.
    if (mode == TARGET_PDPD && in->rank > 0 && in->rank < rank)
        return UNSUPPORTED(call->error, "pdpd mode needs an input of the target's rank, not %s",
                           shape_text(in).text);
    // A scalar's mapping is often written as [0], and means nothing.
    if (mode == TARGET_EXPLICIT && in->rank > 0)
        TRY(op_require_shape(call, 2, SHAPE(in->rank)));
    for (int axis = 0; axis < in->rank; axis++) {
        targets[axis] = axis + rank - in->rank;
        if (mode == TARGET_EXPLICIT)
            TRY(op_axis(call, index_value(&call->in[2], axis), rank, &targets[axis]));
        REQUIRE(axis == 0 || targets[axis] > targets[axis - 1], call->error,
                "the axes mapping must be increasing");
    }
    return OVR_OK;
}

static Status describe_broadcast(const OpCall *call, Rearrangement *walk) {
    const BroadcastMode mode = ((const BroadcastAttrs *)call->attrs)->mode;
    const Shape *in = &call->in[0].shape;
    Shape *out = &walk->shape;
    TRY(op_require_rank(call, 1, 0, 1));
    TRY(op_read_shape(call, 1, out));
    if (mode == TARGET_BIDIRECTIONAL)
        TRY(op_broadcast(call, out, in));
    if (in->rank == DYNAMIC || out->rank == DYNAMIC ||
        (mode == TARGET_EXPLICIT && !op_has_values(call, INPUT(2))))
        return OVR_OK;
    int targets[MAX_RANK] = {0};
    TRY(map_axes(call, mode, out->rank, targets));
    for (int i = 0; i < out->rank; i++)
        walk->axis[i] = NO_AXIS;
    for (int axis = 0; axis < in->rank; axis++) {
        if (in->dims[axis] == 1)
            continue;
        REQUIRE(dim_merge(&out->dims[targets[axis]], in->dims[axis]), call->error,
                "cannot broadcast %s to %s", shape_text(in).text, shape_text(out).text);
        walk->axis[targets[axis]] = axis;
        walk->step[targets[axis]] = 1;
    }
    return OVR_OK;
}

// ---- Tile ----

// The data's shape and the repeats are aligned at their ends, and the shorter is led by ones.
static int64_t tile_extent(const OpCall *call, int from_end) {
    const Shape *in = &call->in[0].shape;
    return from_end <= in->rank ? in->dims[in->rank - from_end] : 1;
}

static int64_t tile_repeats(const OpCall *call, int from_end) {
    const Tensor *repeats = &call->in[1];
    const int64_t at = tensor_count(repeats) - from_end;
    if (at < 0)
        return 1;
    return repeats->data ? max_i64(index_value(repeats, at), 0) : DYNAMIC;
}

static Status infer_tile(OpCall *call) {
    TRY(op_require_rank(call, 1, 0, 1));
    const int64_t listed = tensor_count(&call->in[1]);
    if (listed == DYNAMIC)
        return OVR_OK;
    REQUIRE(listed <= MAX_RANK, call->error, "input 1 lists too many repeats");
    Shape *out = &call->out[0].shape;
    out->rank = (int)max_i64(listed, call->in[0].shape.rank);
    for (int from_end = 1; from_end <= out->rank; from_end++)
        out->dims[out->rank - from_end] =
            dim_multiply(tile_extent(call, from_end), tile_repeats(call, from_end));
    return OVR_OK;
}

static Status describe_tile(const OpCall *call, Rearrangement *walk) {
    for (int from_end = call->out[0].shape.rank; from_end > 0; from_end--) {
        const int axis = call->in[0].shape.rank - from_end;
        TRY(rearrangement_add_factor(walk, tile_repeats(call, from_end), NO_AXIS, 0, call->error));
        TRY(rearrangement_add_factor(walk, tile_extent(call, from_end), axis, 1, call->error));
    }
    return OVR_OK;
}

// ---- Reverse ----

typedef struct {
    bool by_mask;
} ReverseAttrs;

static void parse_reverse(AttributeReader *reader, void *attrs) {
    ((ReverseAttrs *)attrs)->by_mask =
        attr_enum(reader, attr_required(reader, "mode"), "index|mask", 0);
}

static Status types_reverse(OpCall *call) {
    const ReverseAttrs *attrs = call->attrs;
    return attrs->by_mask ? op_require_booleans(call, INPUT(1)) : op_types_indexed(call);
}

static Status describe_reverse(const OpCall *call, Rearrangement *walk) {
    const bool by_mask = ((const ReverseAttrs *)call->attrs)->by_mask;
    const Shape *in = &call->in[0].shape;
    *walk = rearrangement_identity(in);
    TRY(op_require_shape(call, 1, SHAPE(by_mask ? in->rank : DYNAMIC)));
    if (!op_has_values(call, INPUT(1)))
        return OVR_OK;
    unsigned listed = 0;
    if (!by_mask)
        TRY(op_read_axes(call, 1, in->rank, &listed));
    for (int axis = 0; axis < in->rank; axis++) {
        if (by_mask ? tensor_get_int(&call->in[1], axis) : listed >> axis & 1) {
            walk->start[axis] = max_i64(in->dims[axis] - 1, 0);
            walk->step[axis] = -1;
        }
    }
    return OVR_OK;
}

// ---- ShuffleChannels ----

typedef struct {
    int64_t axis, group;
} ShuffleAttrs;

static void parse_shuffle(AttributeReader *reader, void *attrs) {
    ShuffleAttrs *shuffle = attrs;
    shuffle->axis = attr_int(reader, "axis", 1);
    shuffle->group = attr_int(reader, "group", 1);
    attr_check(reader, shuffle->group > 0, "group must be positive");
}

static Status infer_shuffle(OpCall *call) {
    const ShuffleAttrs *attrs = call->attrs;
    const Shape *in = &call->in[0].shape;
    int axis;
    TRY(op_axis(call, attrs->axis, in->rank, &axis));
    REQUIRE(in->dims[axis] == DYNAMIC || in->dims[axis] % attrs->group == 0, call->error,
            "%" PRId64 " channels do not divide into %" PRId64 " groups", in->dims[axis],
            attrs->group);
    return op_infer_same_shape(call);
}

static Status describe_shuffle(const OpCall *call, Rearrangement *walk) {
    const ShuffleAttrs *attrs = call->attrs;
    const Shape *in = &call->in[0].shape;
    int shuffled;
    TRY(op_axis(call, attrs->axis, in->rank, &shuffled));
    for (int axis = 0; axis < in->rank; axis++) {
        const int64_t groups = axis == shuffled && in->dims[axis] ? attrs->group : 1;
        const int64_t members = in->dims[axis] / groups;
        TRY(rearrangement_add_factor(walk, members, axis, 1, call->error));
        TRY(rearrangement_add_factor(walk, groups, axis, members, call->error));
    }
    return OVR_OK;
}

const Op rearrange_ops[] = {
    {.name = "Transpose",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_ANY_RANK | OP_STRINGS,
     .shape_inputs = INPUT(1),
     .variant = &(const Rearranger){describe_transpose},
     .types = op_types_indexed,
     .infer = op_infer_rearrangement,
     .evaluate = op_evaluate_rearrangement},
    {.name = "Broadcast",
     .versions = OPSET(1) | OPSET(3),
     .min_inputs = 2,
     .max_inputs = 3,
     .flags = OP_ANY_RANK | OP_STRINGS,
     .shape_inputs = INPUT(1) | INPUT(2),
     .variant = &(const Rearranger){describe_broadcast},
     .attrs_size = sizeof(BroadcastAttrs),
     .parse = parse_broadcast,
     .types = types_broadcast,
     .infer = op_infer_rearrangement,
     .evaluate = op_evaluate_rearrangement},
    {.name = "Tile",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1),
     .variant = &(const Rearranger){describe_tile},
     .types = op_types_indexed,
     .infer = infer_tile,
     .evaluate = op_evaluate_rearrangement},
    {.name = "Reverse",
     .versions = OPSET(1),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(1),
     .variant = &(const Rearranger){describe_reverse},
     .attrs_size = sizeof(ReverseAttrs),
     .parse = parse_reverse,
     .types = types_reverse,
     .infer = op_infer_rearrangement,
     .evaluate = op_evaluate_rearrangement},
    {.name = "ShuffleChannels",
     .versions = OPSET(1),
     .min_inputs = 1,
     .flags = OP_STRINGS,
     .variant = &(const Rearranger){describe_shuffle},
     .attrs_size = sizeof(ShuffleAttrs),
     .parse = parse_shuffle,
     .infer = infer_shuffle,
     .evaluate = op_evaluate_rearrangement},
    {0},
};
