#include "ops/elementwise.h"

#include "ops/support.h"

// Puts the first dimension at `start`, and drops those that fall outside the rank.
static Shape place(const Shape *shape, int start, int rank) {
    Shape placed = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        const int own = axis - start;
        placed.dims[axis] = own >= 0 && own < shape->rank ? shape->dims[own] : 1;
    }
    return placed;
}

Shape elementwise_align(const ElementwiseAttrs *attrs, int input, const Shape *shape, int rank) {
    const bool at_axis = attrs->broadcast == AUTO_BROADCAST_PDPD && attrs->pdpd_axis >= 0 &&
                         input != attrs->pdpd_input;
    return place(shape, at_axis ? attrs->pdpd_axis : rank - shape->rank, rank);
}

Shape prelu_align_slope(const Shape *data, const Shape *slope) {
    const bool per_channel =
        slope->rank == 1 && data->rank > 1 && dims_compatible(slope->dims[0], data->dims[1]);
    return place(slope, per_channel ? 1 : data->rank - slope->rank, data->rank);
}

void elementwise_parse(AttributeReader *reader, void *attrs) {
    ElementwiseAttrs *elementwise = attrs;
    elementwise->broadcast =
        attr_enum(reader, "auto_broadcast", "none,explicit|numpy|pdpd", AUTO_BROADCAST_NUMPY);
    const int64_t axis = attr_int(reader, "auto_broadcast.auto_broadcast_axis", -1);
    attr_check(reader, axis >= -1 && axis <= MAX_RANK,
               "the broadcast axis %" PRId64 " is out of range", axis);
    elementwise->pdpd_axis = (int)axis;
}

Status elementwise_require_fit(const OpCall *call, int input, const Shape *aligned,
                               const Shape *target) {
    const Shape *shape = &call->in[input].shape;
    // Aligning may have dropped dimensions, which is harmless only if they were ones.
    bool fits = dims_compatible(shape_count(shape), shape_count(aligned));
    for (int axis = 0; axis < target->rank; axis++)
        fits &=
            aligned->dims[axis] == 1 || dims_compatible(aligned->dims[axis], target->dims[axis]);
    REQUIRE(fits, call->error, "input %d of shape %s does not broadcast to %s", input,
            shape_text(shape).text, shape_text(target).text);
    return OVR_OK;
}

Status elementwise_infer(OpCall *call) {
    const ElementwiseAttrs *attrs = call->attrs;
    Shape *out = &call->out[0].shape;
    *out = call->in[attrs->pdpd_input].shape;
    for (int i = 0; i < call->in_count; i++) {
        const Shape *shape = &call->in[i].shape;
        if (attrs->broadcast == AUTO_BROADCAST_PDPD) {
            const Shape aligned = elementwise_align(attrs, i, shape, out->rank);
            TRY(elementwise_require_fit(call, i, &aligned, out));
            continue;
        }
        if (attrs->broadcast == AUTO_BROADCAST_NONE)
            TRY(op_require_shape(call, i, *out));
        if (i != attrs->pdpd_input)
            TRY(op_broadcast(call, out, shape));
    }
    return OVR_OK;
}

Status elementwise_infer_onto_first(OpCall *call, const ElementwiseAttrs *attrs) {
    const Shape *data = &call->in[0].shape;
    for (int i = 1; i < call->in_count; i++) {
        if (attrs->broadcast == AUTO_BROADCAST_NONE)
            TRY(op_require_shape(call, i, *data));
        const Shape aligned = elementwise_align(attrs, i, &call->in[i].shape, data->rank);
        TRY(elementwise_require_fit(call, i, &aligned, data));
    }
    return op_infer_same_shape(call);
}

OpSlicing elementwise_slicing(const OpCall *call) {
    const Shape *out = &call->out[0].shape;
    OpSlicing slicing = {out->rank};
    for (int i = 0; i < call->in_count; i++) {
        if (shape_equal(&call->in[i].shape, out)) {
            slicing.inputs |= INPUT(i);
            continue;
        }
        const Shape aligned = elementwise_align(call->attrs, i, &call->in[i].shape, out->rank);
        for (int axis = slicing.axes - 1; axis >= 0; axis--)
            slicing.axes = aligned.dims[axis] > 1 ? axis : slicing.axes;
    }
    return slicing;
}

Status elementwise_types_numeric(OpCall *call) {
    REQUIRE(op_input_type(call, 0) != OVR_BOOLEAN, call->error, "input 0 cannot be boolean");
    return op_require_same_types(call, ~0U);
}
