// Ops that pick elements or slices by index.
#include "ops/indexing.h"
#include "ops/movement.h"

// The first `count` dimensions, which the data and the indices share.
static Status merge_batch(const OpCall *call, int count, Shape *batch) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    *batch = *data;
    batch->rank = count;
    for (int axis = 0; axis < count; axis++)
        REQUIRE(dim_merge(&batch->dims[axis], indices->dims[axis]), call->error,
                "data %s and indices %s differ in their batch dimensions", shape_text(data).text,
                shape_text(indices).text);
    return OVR_OK;
}

// ---- Gather ----

static bool lists_dimensions(const Value *data) {
    if (node_is(data->producer, "Convert"))
        data = data->producer->inputs[0];
    return node_is(data->producer, "ShapeOf");
}

// Before version 8 negative indices are undefined. OpenVINO wraps them when they pick dimensions.
static void parse_gather(AttributeReader *reader, void *attrs) {
    GatherAttrs *gather = attrs;
    gather->batch_dims = reader->version >= 7 ? attr_int(reader, "batch_dims", 0) : 0;
    gather->wraps_negative = reader->version >= 8 || lists_dimensions(reader->inputs[0]);
}

static Status infer_gather(OpCall *call) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    Shape *out = &call->out[0].shape;
    TRY(op_require_rank(call, 0, 1, MAX_RANK));
    if (!op_has_values(call, INPUT(2))) {
        if (((const GatherAttrs *)call->attrs)->batch_dims == 0)
            *out = shape_of_rank((int)min_i64(data->rank + indices->rank - 1, MAX_RANK));
        return OVR_OK;
    }
    GatherGeometry geometry;
    TRY(gather_geometry(call, &geometry));
    TRY(merge_batch(call, geometry.batch_dims, out));
    TRY(shape_append_dims(out, data, geometry.batch_dims, geometry.axis, call->error));
    TRY(shape_append_dims(out, indices, geometry.batch_dims, indices->rank, call->error));
    return shape_append_dims(out, data, geometry.axis + 1, data->rank, call->error);
}

static Status evaluate_gather(OpCall *call) {
    GatherGeometry g;
    TRY(gather_geometry(call, &g));

    const int64_t runs = g.batch * g.outer * g.picks;
    int64_t starts[256];
    for (int64_t run = 0; run < runs; run += COUNT_OF(starts)) {
        const int64_t count = min_i64(COUNT_OF(starts), runs - run);
        gather_starts(&g, call->attrs, &call->in[1], run, count, starts);
        tensor_pick(&call->out[0], run * g.inner, &call->in[0], starts, count, g.inner);
    }
    return OVR_OK;
}

// ---- GatherElements ----

typedef struct {
    int64_t axis;
} GatherElementsAttrs;

static void parse_gather_elements(AttributeReader *reader, void *attrs) {
    ((GatherElementsAttrs *)attrs)->axis = attr_int(reader, attr_required(reader, "axis"), 0);
}

static Status elements_axis(const OpCall *call, int *axis) {
    const GatherElementsAttrs *attrs = call->attrs;
    return op_axis(call, attrs->axis, call->in[0].shape.rank, axis);
}

static Status infer_gather_elements(OpCall *call) {
    int axis;
    TRY(elements_axis(call, &axis));
    TRY(op_require_elements_fit(call, axis));
    call->out[0].shape = call->in[1].shape;
    return OVR_OK;
}

static OpSlicing slicing_of_elements(const OpCall *call) {
    const GatherElementsAttrs *attrs = call->attrs;
    const int axis = axis_from_start(attrs->axis, call->in[0].shape.rank);
    if (shape_product(&call->in[0].shape, 0, axis) == 1) // all of the data serves each slice
        return (OpSlicing){axis + 1, INPUT(1)};
    return (OpSlicing){axis, INPUT(0) | INPUT(1)};
}

static Status evaluate_gather_elements(OpCall *call) {
    int axis;
    int64_t *elements;
    TRY(elements_axis(call, &axis));
    TRY(op_locate_elements(call, axis, &elements));
    tensor_pick(&call->out[0], 0, &call->in[0], elements, tensor_count(&call->out[0]), 1);
    return OVR_OK;
}

// ---- GatherND ----

typedef struct {
    int batch_dims;
    bool flattens_batch;
} GatherNdAttrs;

static void parse_gather_nd(AttributeReader *reader, void *attrs) {
    const int64_t batch_dims = attr_int(reader, "batch_dims", 0);
    attr_check(reader, batch_dims >= 0 && batch_dims < MAX_RANK, "batch_dims is out of range");
    *(GatherNdAttrs *)attrs = (GatherNdAttrs){(int)batch_dims, reader->version < 8};
}

static Status infer_gather_nd(OpCall *call) {
    const GatherNdAttrs *attrs = call->attrs;
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    TRY(op_require_rank(call, 0, attrs->batch_dims + 1, MAX_RANK));
    TRY(op_require_rank(call, 1, attrs->batch_dims + 1, MAX_RANK));
    const int64_t length = indices->dims[indices->rank - 1];
    if (length == DYNAMIC)
        return OVR_OK;
    REQUIRE(attrs->batch_dims + length <= data->rank, call->error,
            "indices of length %" PRId64 " are too long for shape %s", length,
            shape_text(data).text);
    Shape *out = &call->out[0].shape;
    TRY(merge_batch(call, attrs->batch_dims, out));
    if (attrs->flattens_batch && out->rank > 1)
        *out = SHAPE(shape_count(out));
    TRY(shape_append_dims(out, indices, attrs->batch_dims, indices->rank - 1, call->error));
    return shape_append_dims(out, data, attrs->batch_dims + (int)length, data->rank, call->error);
}

static OpSlicing slicing_of_tuples(const OpCall *call) {
    const bool has_batch = ((const GatherNdAttrs *)call->attrs)->batch_dims > 0;
    return (OpSlicing){has_batch ? 0 : call->in[1].shape.rank - 1, INPUT(1)};
}

static Status evaluate_gather_nd(OpCall *call) {
    const int batch_dims = ((const GatherNdAttrs *)call->attrs)->batch_dims;
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    const int length = (int)indices->dims[indices->rank - 1];
    const int64_t tuples = shape_product(indices, 0, indices->rank - 1);
    const int64_t tuples_per_item = shape_product(indices, batch_dims, indices->rank - 1);
    const int64_t item_size = shape_product(data, batch_dims, data->rank);
    const int64_t slice_size = shape_product(data, batch_dims + length, data->rank);
    int64_t *starts;
    TRY(op_locate_tuples(call, batch_dims, &starts));
    for (int64_t tuple = tuples_per_item; tuple < tuples; tuple++)
        starts[tuple] += tuple / tuples_per_item * item_size;
    tensor_pick(&call->out[0], 0, &call->in[0], starts, tuples, slice_size);
    return OVR_OK;
}

// ---- GatherTree ----

enum { STEP_IDS, PARENT_IDS, SEQUENCE_LENGTHS, END_TOKEN };

static Status infer_gather_tree(OpCall *call) {
    const Shape *steps = &call->in[STEP_IDS].shape;
    TRY(op_require_rank(call, STEP_IDS, 3, 3));
    TRY(op_require_shape(call, PARENT_IDS, *steps));
    TRY(op_require_shape(call, SEQUENCE_LENGTHS, SHAPE(steps->dims[1])));
    TRY(op_require_scalar(call, END_TOKEN));
    return op_infer_same_shape(call);
}

// Follows one beam's parents back from its last step, then ends it at its first end token.
static Status trace_beam(OpCall *call, int64_t item, int64_t beam) {
    Tensor *out = &call->out[0];
    const Tensor *end_token = &call->in[END_TOKEN];
    const int64_t times = out->shape.dims[0];
    const int64_t width = out->shape.dims[2];
    const int64_t per_time = out->shape.dims[1] * width;
    const int64_t length = clamp_i64(index_value(&call->in[SEQUENCE_LENGTHS], item), 0, times);
    int64_t end = length;
    for (int64_t time = length - 1, parent = beam; time >= 0; time--) {
        const int64_t row = time * per_time + item * width;
        tensor_copy(out, row + beam, &call->in[STEP_IDS], row + parent, 1);
        if (tensor_get_int(out, row + beam) == tensor_get_int(end_token, 0))
            end = time;
        if (time > 0)
            TRY(op_read_offset(call, PARENT_IDS, row + parent, width, &parent));
    }
    for (int64_t time = end; time < times; time++)
        tensor_copy(out, time * per_time + item * width + beam, end_token, 0, 1);
    return OVR_OK;
}

static Status evaluate_gather_tree(OpCall *call) {
    const Shape *shape = &call->out[0].shape;
    for (int64_t item = 0; item < shape->dims[1]; item++)
        for (int64_t beam = 0; beam < shape->dims[2]; beam++)
            TRY(trace_beam(call, item, beam));
    return OVR_OK;
}

const Op gather_ops[] = {
    {.name = "Gather",
     .versions = OPSET(1) | OPSET(7) | OPSET(8),
     .min_inputs = 3,
     .flags = OP_STRINGS,
     .shape_inputs = INPUT(2),
     .attrs_size = sizeof(GatherAttrs),
     .parse = parse_gather,
     .types = op_types_indexed,
     .infer = infer_gather,
     .evaluate = evaluate_gather},
    {.name = "GatherElements",
     .versions = OPSET(6),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(GatherElementsAttrs),
     .parse = parse_gather_elements,
     .types = op_types_indexed,
     .infer = infer_gather_elements,
     .slicing = slicing_of_elements,
     .evaluate = evaluate_gather_elements},
    {.name = "GatherND",
     .versions = OPSET(5) | OPSET(8),
     .min_inputs = 2,
     .flags = OP_STRINGS,
     .attrs_size = sizeof(GatherNdAttrs),
     .parse = parse_gather_nd,
     .types = op_types_indexed,
     .infer = infer_gather_nd,
     .slicing = slicing_of_tuples,
     .evaluate = evaluate_gather_nd},
    {.name = "GatherTree",
     .versions = OPSET(1),
     .min_inputs = 4,
     .types = op_types_all_same,
     .infer = infer_gather_tree,
     .evaluate = evaluate_gather_tree},
    {0},
};
