// Scaling data by its statistics.
#include "ops/normalization.h"
#include "ops/chunks.h"
#include "ops/fibers.h"
#include "ops/reduce.h"
#include "ops/support.h"

#include <math.h>

static void divide_all(Number *items, int64_t length, double divisor) {
    for (int64_t i = 0; i < length; i++)
        items[i].real /= divisor;
}

// Every input but the data has one value for each channel.
static Status infer_per_channel(OpCall *call, int data) {
    TRY(op_require_rank(call, data, 2, MAX_RANK));
    call->out[0].shape = call->in[data].shape;
    for (int i = 0; i < call->in_count; i++)
        if (i != data)
            TRY(op_require_shape(call, i, SHAPE(call->in[data].shape.dims[1])));
    return OVR_OK;
}

// The axes do not shape the output, so they are checked when it is computed.
static Status infer_with_axes(OpCall *call) {
    if (call->in_count > 1)
        TRY(op_require_rank(call, 1, 0, 1));
    return op_infer_same_shape(call);
}

// ---- BatchNormInference ----

static void parse_batch_norm(AttributeReader *reader, void *attrs) {
    BatchNormAttrs *norm = attrs;
    *norm = reader->version == 1 ? (BatchNormAttrs){.gamma = 0, .beta = 1, .data = 2}
                                 : (BatchNormAttrs){.data = 0, .gamma = 1, .beta = 2};
    norm->mean = 3;
    norm->variance = 4;
    norm->epsilon = attr_float(reader, attr_required(reader, "epsilon"), 0);
    attr_check(reader, norm->epsilon >= 0, "epsilon must not be negative");
}

static Status types_batch_norm(OpCall *call) {
    call->out[0].type = op_input_type(call, ((const BatchNormAttrs *)call->attrs)->data);
    return op_types_all_float(call);
}

static Status infer_batch_norm(OpCall *call) {
    return infer_per_channel(call, ((const BatchNormAttrs *)call->attrs)->data);
}

static Status evaluate_batch_norm(OpCall *call) {
    const BatchNormAttrs *at = call->attrs;
    const Shape *data = &call->in[at->data].shape;
    Shape channels = *data;
    for (int axis = 0; axis < data->rank; axis++)
        channels.dims[axis] = axis == 1 ? data->dims[1] : 1;
    Shape shapes[] = {channels, channels, channels, channels, channels};
    shapes[at->data] = *data;
    Chunks c;
    chunks_open_as(&c, call, shapes);
    while (chunks_next(&c)) {
        for (int i = 0; i < c.count; i++) {
            const double standard = (c.in[at->data][i].real - c.in[at->mean][i].real) /
                                    sqrt(c.in[at->variance][i].real + at->epsilon);
            c.out[i].real = standard * c.in[at->gamma][i].real + c.in[at->beta][i].real;
        }
    }
    return OVR_OK;
}

// ---- MVN ----

static void parse_mvn(AttributeReader *reader, void *attrs) {
    MvnAttrs *mvn = attrs;
    const bool has_axes_input = reader->version >= 6;
    attr_check(reader, reader->input_count == 1 + has_axes_input, "version %d takes %s",
               reader->version, has_axes_input ? "two inputs" : "one input");
    mvn->epsilon = attr_float(reader, attr_required(reader, "eps"), 0);
    mvn->normalize_variance = attr_bool(reader, attr_required(reader, "normalize_variance"), true);
    if (has_axes_input) {
        mvn->epsilon_inside_sqrt =
            attr_enum(reader, attr_required(reader, "eps_mode"), "outside_sqrt|inside_sqrt", 0);
    } else {
        mvn->epsilon_inside_sqrt = true;
        mvn->listed_axes = attr_ints(reader, "reduction_axes");
        mvn->first_axis = attr_bool(reader, "across_channels", false) ? 1 : 2;
    }
}

static void standardize(const OpCall *call, Number *items, int64_t length) {
    const MvnAttrs *attrs = call->attrs;
    const double variance = row_center(items, length);
    if (attrs->normalize_variance)
        divide_all(items, length,
                   attrs->epsilon_inside_sqrt ? sqrt(variance + attrs->epsilon)
                                              : sqrt(variance) + attrs->epsilon);
}

static Status evaluate_mvn(OpCall *call) {
    unsigned axes;
    TRY(mvn_axes(call, &axes));
    return fibers_map(call, axes, standardize);
}

// ---- GroupNormalization ----

static void parse_group_norm(AttributeReader *reader, void *attrs) {
    GroupNormAttrs *norm = attrs;
    norm->groups = attr_int(reader, attr_required(reader, "num_groups"), 1);
    norm->epsilon = attr_float(reader, attr_required(reader, "epsilon"), 0);
    attr_check(reader, norm->groups > 0, "num_groups must be positive");
}

static Status infer_group_norm(OpCall *call) {
    const GroupNormAttrs *attrs = call->attrs;
    TRY(infer_per_channel(call, 0));
    const int64_t channels = call->in[0].shape.dims[1];
    REQUIRE(channels == DYNAMIC || channels % attrs->groups == 0, call->error,
            "%" PRId64 " channels do not divide into %" PRId64 " groups", channels, attrs->groups);
    return OVR_OK;
}

static Status evaluate_group_norm(OpCall *call) {
    const GroupNormAttrs *attrs = call->attrs;
    const AxisSplit split = shape_split(&call->in[0].shape, 1);
    const int64_t channels = split.extent / attrs->groups;
    Fibers groups;
    TRY(fibers_open(&groups, call, &SHAPE(split.outer * attrs->groups, channels * split.inner),
                    1U << 1));
    for (int64_t group = 0; group < groups.count; group++) {
        fibers_read(&groups, &call->in[0], group);
        const double deviation = sqrt(row_center(groups.items, groups.length) + attrs->epsilon);
        for (int64_t c = 0; c < channels; c++) {
            const int64_t channel = group % attrs->groups * channels + c;
            const double scale = tensor_get_float(&call->in[1], channel) / deviation;
            const double bias = tensor_get_float(&call->in[2], channel);
            for (int64_t i = c * split.inner; i < (c + 1) * split.inner; i++)
                groups.items[i].real = groups.items[i].real * scale + bias;
        }
        fibers_write(&groups, &call->out[0], group);
    }
    return OVR_OK;
}

// ---- NormalizeL2, and GRN, which is the same across channels ----

static void parse_normalize_l2(AttributeReader *reader, void *attrs) {
    L2Attrs *l2 = attrs;
    l2->epsilon = attr_float(reader, attr_required(reader, "eps"), 0);
    l2->epsilon_is_floor = attr_enum(reader, attr_required(reader, "eps_mode"), "add|max", 0);
}

static void parse_grn(AttributeReader *reader, void *attrs) {
    ((L2Attrs *)attrs)->epsilon = attr_float(reader, attr_required(reader, "bias"), 0);
}

static Status infer_grn(OpCall *call) {
    TRY(op_require_rank(call, 0, 2, 4));
    return op_infer_same_shape(call);
}

static void divide_by_norm(const OpCall *call, Number *items, int64_t length) {
    const L2Attrs *attrs = call->attrs;
    double squares = row_sum_of_squares(items, length);
    if (!attrs->epsilon_is_floor)
        squares += attrs->epsilon;
    else if (squares < attrs->epsilon)
        squares = attrs->epsilon;
    divide_all(items, length, sqrt(squares));
}

// What the spec asks for when there are no axes.
static void divide_by_itself(const OpCall *call, Number *items, int64_t length) {
    (void)call;
    if (items[0].real != 0)
        divide_all(items, length, items[0].real);
}

static Status evaluate_l2(OpCall *call) {
    unsigned axes = 1U << 1;
    if (call->in_count > 1)
        TRY(reduce_axes(call, &axes));
    return fibers_map(call, axes, axes ? divide_by_norm : divide_by_itself);
}

// ---- LRN ----

static void parse_lrn(AttributeReader *reader, void *attrs) {
    LrnAttrs *lrn = attrs;
    lrn->alpha = attr_float(reader, attr_required(reader, "alpha"), 0);
    lrn->beta = attr_float(reader, attr_required(reader, "beta"), 0);
    lrn->bias = attr_float(reader, attr_required(reader, "bias"), 0);
    lrn->size = attr_int(reader, attr_required(reader, "size"), 1);
    attr_check(reader, lrn->size > 0, "size must be positive");
}

static int64_t lrn_work(const OpCall *call) {
    const Shape *shape = &call->in[0].shape;
    int64_t neighbours = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        neighbours += min_i64(shape->dims[axis], ((const LrnAttrs *)call->attrs)->size);
    return work_per_element(&call->in[0], neighbours);
}

// Replaces each element by the sum of those within `reach` of it along the axis.
static Status sum_neighbours(const OpCall *call, Tensor *sums, int axis, int64_t reach) {
    Fibers from, to;
    TRY(fibers_open(&from, call, &sums->shape, 1U << axis));
    TRY(fibers_open(&to, call, &sums->shape, 1U << axis));
    for (int64_t fiber = 0; fiber < from.count; fiber++) {
        fibers_read(&from, sums, fiber);
        for (int64_t i = 0; i < from.length; i++) {
            to.items[i].real = 0;
            for (int64_t j = max_i64(i - reach, 0); j < min_i64(i + reach + 1, from.length); j++)
                to.items[i].real += from.items[j].real;
        }
        fibers_write(&to, sums, fiber);
    }
    return OVR_OK;
}

static Status evaluate_lrn(OpCall *call) {
    const LrnAttrs *attrs = call->attrs;
    const Tensor *in = &call->in[0];
    const int64_t count = tensor_count(in);
    unsigned axes;
    TRY(reduce_axes(call, &axes));
    double *sums = OP_SCRATCH(call, double, count);
    REQUIRE_MEMORY(sums, call->error);
    tensor_read(in, 0, count, OVR_F64, sums);
    for (int64_t i = 0; i < count; i++)
        sums[i] *= sums[i];
    const int64_t reach = (attrs->size - 1) / 2;
    for (int axis = 0; axis < in->shape.rank; axis++)
        if (axes >> axis & 1)
            TRY(sum_neighbours(call, &(Tensor){OVR_F64, in->shape, sums}, axis, reach));
    const double scale = attrs->alpha / pow((double)attrs->size, __builtin_popcount(axes));
    for (int64_t i = 0; i < count; i++)
        tensor_set_float(&call->out[0], i,
                         tensor_get_float(in, i) / pow(attrs->bias + scale * sums[i], attrs->beta));
    return OVR_OK;
}

const Op normalization_ops[] = {
    {.name = "BatchNormInference",
     .versions = OPSET(1) | OPSET(5),
     .min_inputs = 5,
     .attrs_size = sizeof(BatchNormAttrs),
     .parse = parse_batch_norm,
     .types = types_batch_norm,
     .infer = infer_batch_norm,
     .evaluate = evaluate_batch_norm},
    {.name = "MVN",
     .versions = OPSET(2) | OPSET(6),
     .min_inputs = 1,
     .max_inputs = 2,
     .attrs_size = sizeof(MvnAttrs),
     .parse = parse_mvn,
     .types = reduce_types_float,
     .infer = infer_with_axes,
     .evaluate = evaluate_mvn},
    {.name = "GroupNormalization",
     .versions = OPSET(12),
     .min_inputs = 3,
     .attrs_size = sizeof(GroupNormAttrs),
     .parse = parse_group_norm,
     .types = op_types_all_float,
     .infer = infer_group_norm,
     .evaluate = evaluate_group_norm},
    {.name = "NormalizeL2",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(L2Attrs),
     .parse = parse_normalize_l2,
     .types = reduce_types_float,
     .infer = infer_with_axes,
     .evaluate = evaluate_l2},
    {.name = "GRN",
     .versions = OPSET(1),
     .min_inputs = 1,
     .attrs_size = sizeof(L2Attrs),
     .parse = parse_grn,
     .types = op_types_float,
     .infer = infer_grn,
     .evaluate = evaluate_l2},
    {.name = "LRN",
     .versions = OPSET(1),
     .min_inputs = 2,
     .attrs_size = sizeof(LrnAttrs),
     .parse = parse_lrn,
     .types = reduce_types_float,
     .infer = infer_with_axes,
     .work = lrn_work,
     .evaluate = evaluate_lrn},
    {0},
};
