#include "ops/movement.h"

#include "ops/indexing.h"

Status gather_geometry(const OpCall *call, GatherGeometry *geometry) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    const int64_t written = ((const GatherAttrs *)call->attrs)->batch_dims;
    const int64_t batch_dims = written < 0 ? written + indices->rank : written;
    int axis;
    TRY(op_read_axis(call, 2, data->rank, &axis));
    REQUIRE(batch_dims >= 0 && batch_dims <= min_i64(axis, indices->rank), call->error,
            "batch_dims %" PRId64 " does not fit axis %d and indices of rank %d", written, axis,
            indices->rank);
    *geometry = (GatherGeometry){.axis = axis,
                                 .batch_dims = (int)batch_dims,
                                 .batch = shape_product(data, 0, (int)batch_dims),
                                 .outer = shape_product(data, (int)batch_dims, axis),
                                 .extent = data->dims[axis],
                                 .inner = shape_product(data, axis + 1, data->rank),
                                 .picks = shape_product(indices, (int)batch_dims, indices->rank)};
    return OVR_OK;
}

void gather_starts(const GatherGeometry *geometry, const GatherAttrs *attrs, const Tensor *indices,
                   int64_t first, int64_t count, int64_t *starts) {
    const GatherGeometry g = *geometry;
    const GatherAttrs rule = *attrs;
    for (int64_t run = first, end = first + count; run < end;) {
        const int64_t slab = run / g.picks, pick = run % g.picks;
        const int64_t length = min_i64(g.picks - pick, end - run);
        index_values(indices, slab / g.outer * g.picks + pick, length, starts);
        for (int64_t i = 0; i < length; i++) {
            const int64_t position = gather_position(&rule, starts[i], g.extent);
            starts[i] = position < 0 ? -1 : (slab * g.extent + position) * g.inner;
        }
        run += length;
        starts += length;
    }
}

Status roll_shifts(const OpCall *call, int64_t *shifts) {
    const Shape *shape = &call->in[0].shape;
    const bool one_shift = tensor_count(&call->in[1]) == 1;
    for (int axis = 0; axis < shape->rank; axis++)
        shifts[axis] = 0;
    for (int64_t i = 0; i < tensor_count(&call->in[2]); i++) {
        int axis;
        TRY(op_axis(call, index_value(&call->in[2], i), shape->rank, &axis));
        const int64_t shift = index_value(&call->in[1], one_shift ? 0 : i) % shape->dims[axis];
        shifts[axis] = (shifts[axis] + shift + shape->dims[axis]) % shape->dims[axis];
    }
    return OVR_OK;
}

static Status read_pads(const OpCall *call, int input, int64_t *pads) {
    const int64_t count = tensor_count(&call->in[input]);
    REQUIRE(count <= MAX_RANK, call->error, "input %d lists too many pads", input);
    for (int axis = 0; axis < count; axis++) {
        pads[axis] = tensor_get_int(&call->in[input], axis);
        REQUIRE(pads[axis] >= -MAX_ELEMENTS && pads[axis] <= MAX_ELEMENTS, call->error,
                "a pad of %" PRId64 " is out of range", pads[axis]);
    }
    return OVR_OK;
}

Status pad_amounts(const OpCall *call, PadAmounts *amounts) {
    *amounts = (PadAmounts){0};
    TRY(read_pads(call, 1, amounts->begin));
    return read_pads(call, 2, amounts->end);
}

const Tensor *pad_value(const OpCall *call) {
    const PadAttrs *attrs = call->attrs;
    return attrs->mode == PAD_CONSTANT && call->in_count > 3 ? &call->in[3] : NULL;
}

int64_t pad_source(PadMode mode, int64_t coordinate, int64_t begin, int64_t extent) {
    const int64_t at = coordinate - begin;
    if (at >= 0 && at < extent)
        return at;
    switch (mode) {
    case PAD_EDGE: return at < 0 ? 0 : extent - 1;
    case PAD_REFLECT: return at < 0 ? -at : 2 * extent - 2 - at;
    case PAD_SYMMETRIC: return at < 0 ? -at - 1 : 2 * extent - 1 - at;
    default: return -1;
    }
}
