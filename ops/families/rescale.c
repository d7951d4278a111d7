// The one elementwise op of a graph in integers. See ops/codes.h.
#include "ops/chunks.h"
#include "ops/codes.h"
#include "ops/support.h"

#include <math.h>

static void parse_rescale(AttributeReader *reader, void *attrs) {
    RescaleAttrs *rescale = attrs;
    rescale->type = attr_type(reader, "destination_type", OVR_F32);
    const bool gives_codes = rescale->type == OVR_U8;
    rescale->axis = (int)attr_int_from(reader, "axis", 0, 0);
    rescale->low = (float)attr_float(reader, "low", gives_codes ? 0 : -INFINITY);
    rescale->high = (float)attr_float(reader, "high", gives_codes ? UINT8_MAX : INFINITY);
    attr_check(reader, gives_codes || type_is_float(rescale->type),
               "destination_type must be u8 or a float");
}

static Status types_rescale(OpCall *call) {
    REQUIRE(call->in_count != RESCALE_Y_SCALE, call->error, "y needs its scale");
    call->out[0].type = ((const RescaleAttrs *)call->attrs)->type;
    return op_require_floats(call,
                             INPUT(RESCALE_SCALE) | INPUT(RESCALE_SHIFT) | INPUT(RESCALE_Y_SCALE));
}

static Status infer_rescale(OpCall *call) {
    Shape *shape = &call->out[0].shape;
    *shape = call->in[RESCALE_X].shape;
    if (call->in_count > RESCALE_Y)
        TRY(op_broadcast(call, shape, &call->in[RESCALE_Y].shape));
    Shape vector = SHAPE(tensor_count(&call->in[RESCALE_SCALE]));
    if (!dims_compatible(vector.dims[0], 1)) {
        int axis;
        TRY(op_axis(call, ((const RescaleAttrs *)call->attrs)->axis, shape->rank, &axis));
        vector.dims[0] = shape->dims[axis];
    }
    for (int i = RESCALE_SCALE; i < call->in_count; i++)
        if (i != RESCALE_Y)
            TRY(op_require_shape(call, i, vector));
    return OVR_OK;
}

static float operand_at(const Chunks *c, int input, int i) {
    return (float)number_to_real(number_kind(c->call->in[input].type), c->in[input][i]);
}

static Status evaluate_rescale(OpCall *call) {
    const RescaleAttrs *attrs = call->attrs;
    Shape vector = SCALAR_SHAPE;
    const int64_t length = tensor_count(&call->in[RESCALE_SCALE]);
    for (int axis = attrs->axis; length > 1 && axis < call->out[0].shape.rank; axis++)
        vector.dims[vector.rank++] = axis == attrs->axis ? length : 1;
    const bool adds = call->in_count > RESCALE_Y;
    Chunks c;
    chunks_open_as(&c, call,
                   (Shape[]){call->in[RESCALE_X].shape, vector, vector,
                             adds ? call->in[RESCALE_Y].shape : vector, vector});
    while (chunks_next(&c)) {
        for (int i = 0; i < c.count; i++) {
            float x = fmaf(operand_at(&c, RESCALE_X, i), operand_at(&c, RESCALE_SCALE, i),
                           operand_at(&c, RESCALE_SHIFT, i));
            if (adds)
                x = fmaf(operand_at(&c, RESCALE_Y, i), operand_at(&c, RESCALE_Y_SCALE, i), x);
            x = x < attrs->low ? attrs->low : x > attrs->high ? attrs->high : x;
            if (attrs->type == OVR_U8)
                x = isnan(x) ? attrs->low : rintf(x);
            c.out[i] = number_from_real(call->out[0].type, x);
        }
    }
    return OVR_OK;
}

const Op rescale_ops[] = {
    {.name = "Rescale",
     .min_inputs = RESCALE_Y,
     .max_inputs = RESCALE_INPUTS,
     .attrs_size = sizeof(RescaleAttrs),
     .parse = parse_rescale,
     .types = types_rescale,
     .infer = infer_rescale,
     .evaluate = evaluate_rescale},
    {0},
};
