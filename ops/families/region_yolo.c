// RegionYolo: the activations at the end of a YOLO network.
#include "ops/region_yolo.h"
#include "ops/elementwise.h"
#include "ops/normalization.h"
#include "ops/support.h"

static void parse(AttributeReader *reader, void *memory) {
    RegionYolo *attrs = memory;
    attrs->coords = attr_int_from(reader, attr_required(reader, "coords"), 0, 0);
    attrs->classes = attr_int_from(reader, attr_required(reader, "classes"), 0, 0);
    attrs->softmax = attr_bool(reader, "do_softmax", true);
    attrs->regions = attrs->softmax ? attr_int_from(reader, attr_required(reader, "num"), 0, 0)
                                    : attr_ints(reader, "mask").count;
    attrs->first = attr_int(reader, "axis", 1);
    attrs->last = attr_int(reader, "end_axis", 3);
}

static Status infer(OpCall *call) {
    const RegionYolo *attrs = call->attrs;
    const int64_t channels = dim_multiply(attrs->regions, attrs->coords + 1 + attrs->classes);
    TRY(op_require_rank(call, 0, 4, 4));
    const int64_t given = call->in[0].shape.dims[1];
    if (attrs->softmax || given < channels) // with a mask, channels to spare are dropped
        TRY(op_require_shape(call, 0, SHAPE(DYNAMIC, channels, DYNAMIC, DYNAMIC)));
    Shape in = call->in[0].shape, *out = &call->out[0].shape;
    in.dims[1] = channels;
    int first = 0, last = 0;
    if (attrs->softmax) {
        TRY(op_axis(call, attrs->first, in.rank, &first));
        TRY(op_axis(call, attrs->last, in.rank, &last));
        REQUIRE(first <= last, call->error, "axis must not come after end_axis");
    }
    out->rank = 0;
    for (int axis = 0; axis < in.rank; axis = axis == first ? last + 1 : axis + 1)
        out->dims[out->rank++] =
            axis == first ? shape_product(&in, first, last + 1) : in.dims[axis];
    return OVR_OK;
}

static void apply_sigmoid(Number *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i].real = logistic(values[i].real);
}

static Status evaluate(OpCall *call) {
    const RegionYolo *attrs = call->attrs;
    const int64_t cells = shape_product(&call->in[0].shape, 2, 4);
    const int64_t size = (attrs->coords + 1 + attrs->classes) * cells;
    const int64_t image_size = shape_product(&call->in[0].shape, 1, 4);
    Number *region = OP_SCRATCH(call, Number, size);
    REQUIRE_MEMORY(region, call->error);
    Number *objectness = region + attrs->coords * cells, *scores = objectness + cells;
    for (int64_t i = 0; i < call->in[0].shape.dims[0] * attrs->regions; i++) {
        const int64_t at = i / attrs->regions * image_size + i % attrs->regions * size;
        tensor_read(&call->in[0], at, size, OVR_F64, region);
        apply_sigmoid(region, min_i64(attrs->coords, 2) * cells); // the centre, not the size
        apply_sigmoid(objectness, attrs->softmax ? cells : (1 + attrs->classes) * cells);
        for (int64_t cell = 0; attrs->softmax && cell < cells; cell++)
            row_softmax(scores + cell, attrs->classes, cells);
        tensor_write(&call->out[0], i * size, size, OVR_F64, region);
    }
    return OVR_OK;
}

const Op region_yolo_ops[] = {
    {.name = "RegionYolo",
     .versions = OPSET(1),
     .min_inputs = 1,
     .attrs_size = sizeof(RegionYolo),
     .parse = parse,
     .types = op_types_float,
     .infer = infer,
     .evaluate = evaluate},
    {0},
};
