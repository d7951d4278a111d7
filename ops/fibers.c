#include "ops/fibers.h"

#include "ops/support.h"

#include <string.h>

static int64_t select_axes(const Shape *shape, unsigned axes, Shape *selected, Strides *strides) {
    *selected = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        if (!(axes >> axis & 1))
            selected->dims[axis] = 1;
    *strides = strides_dense(shape);
    strides_coalesce(selected, strides, 1);
    return shape_count(selected);
}

Status fibers_open(Fibers *fibers, const OpCall *call, const Shape *shape, unsigned axes) {
    fibers->count = select_axes(shape, ~axes, &fibers->across, &fibers->across_strides);
    fibers->length = select_axes(shape, axes, &fibers->along, &fibers->along_strides);
    fibers->items = OP_SCRATCH(call, Number, fibers->length);
    REQUIRE_MEMORY(fibers->items, call->error);
    return OVR_OK;
}

static int64_t offset_of(const Shape *shape, const Strides *strides, int64_t position) {
    int64_t offset = 0;
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        offset += position % shape->dims[axis] * strides->step[axis];
        position /= shape->dims[axis];
    }
    return offset + position * strides->step[0];
}

// The evenly spaced elements that begin at one item of a fiber.
typedef struct {
    int64_t start, step, count;
} Line;

static Line line_at(const Fibers *fibers, int64_t fiber, int64_t item) {
    const int last = fibers->along.rank - 1;
    return (Line){offset_of(&fibers->across, &fibers->across_strides, fiber) +
                      offset_of(&fibers->along, &fibers->along_strides, item),
                  fibers->along_strides.step[last], fibers->along.dims[last]};
}

void fibers_read(Fibers *fibers, const Tensor *from, int64_t fiber) {
    for (int64_t item = 0; item < fibers->length;) {
        const Line line = line_at(fibers, fiber, item);
        if (line.step == 1 && from->type == number_kind(from->type))
            memcpy(fibers->items + item, (const char *)from->data + line.start * sizeof(Number),
                   line.count * sizeof(Number));
        else if (line.step == 1)
            tensor_read(from, line.start, line.count, number_kind(from->type),
                        fibers->items + item);
        else
            for (int64_t i = 0; i < line.count; i++)
                fibers->items[item + i] = number_get(from, line.start + i * line.step);
        item += line.count;
    }
}

void fibers_write(const Fibers *fibers, Tensor *to, int64_t fiber) {
    for (int64_t item = 0; item < fibers->length;) {
        const Line line = line_at(fibers, fiber, item);
        if (line.step == 1)
            tensor_write(to, line.start, line.count, number_kind(to->type), fibers->items + item);
        else
            for (int64_t i = 0; i < line.count; i++)
                number_set(to, line.start + i * line.step, fibers->items[item + i]);
        item += line.count;
    }
}

Status fibers_map(OpCall *call, unsigned axes, FiberFunction *function) {
    Fibers fibers;
    TRY(fibers_open(&fibers, call, &call->in[0].shape, axes));
    for (int64_t fiber = 0; fiber < fibers.count; fiber++) {
        fibers_read(&fibers, &call->in[0], fiber);
        function(call, fibers.items, fibers.length);
        fibers_write(&fibers, &call->out[0], fiber);
    }
    return OVR_OK;
}
