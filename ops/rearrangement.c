#include "ops/rearrangement.h"

bool op_is_rearrangement(const Op *op) {
    return op->evaluate == op_evaluate_rearrangement;
}

Status op_rearrangement(const OpCall *call, Rearrangement *walk) {
    const Rearranger *rearranger = call->node->op->variant;
    *walk = (Rearrangement){0};
    return rearranger->describe(call, walk);
}

void rearrangement_next(Rearrangement *walk, const Shape *output) {
    walk->start[walk->cut_axis] += walk->shape.dims[walk->cut_axis];
    walk->shape = *output;
}

Strides rearrangement_strides(const Rearrangement *walk, const Strides *input) {
    Strides strides = {.offset = input->offset};
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (walk->start[axis])
            strides.offset += walk->start[axis] * input->step[axis];
    for (int i = 0; i < walk->shape.rank; i++)
        if (walk->axis[i] != NO_AXIS)
            strides.step[i] = walk->step[i] * input->step[walk->axis[i]];
    return strides;
}

Status op_evaluate_rearrangement(OpCall *call) {
    const Strides input = strides_dense(&call->in[0].shape);
    Rearrangement walk;
    TRY(op_rearrangement(call, &walk));
    for (int i = 0; i < call->out_count; i++) {
        if (i > 0)
            rearrangement_next(&walk, &call->out[i].shape);
        const Strides to = strides_dense(&walk.shape);
        const Strides from = rearrangement_strides(&walk, &input);
        strided_copy(&call->out[i], &to, &call->in[0], &from, &walk.shape);
    }
    return OVR_OK;
}

Status op_infer_rearrangement(OpCall *call) {
    Rearrangement walk;
    TRY(op_rearrangement(call, &walk));
    call->out[0].shape = walk.shape;
    return OVR_OK;
}

Rearrangement rearrangement_identity(const Shape *shape) {
    Rearrangement walk = {.shape = *shape};
    for (int axis = 0; axis < shape->rank; axis++) {
        walk.axis[axis] = axis;
        walk.step[axis] = 1;
    }
    return walk;
}

Status rearrangement_add(Rearrangement *walk, int64_t extent, int axis, int64_t step,
                         Error *error) {
    TRY(shape_append(&walk->shape, extent, error));
    walk->axis[walk->shape.rank - 1] = axis;
    walk->step[walk->shape.rank - 1] = step;
    return OVR_OK;
}

Status rearrangement_add_factor(Rearrangement *walk, int64_t extent, int axis, int64_t step,
                                Error *error) {
    return extent == 1 ? OVR_OK : rearrangement_add(walk, extent, axis, step, error);
}
