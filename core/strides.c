#include "core/strides.h"

#include <string.h>

Strides strides_dense(const Shape *shape) {
    Strides strides = {0};
    int64_t step = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides.step[axis] = step;
        step *= shape->dims[axis];
    }
    return strides;
}

Strides strides_broadcast(const Strides *strides, const Shape *shape, const Shape *target) {
    Strides result = {.offset = strides->offset};
    const int lead = target->rank - shape->rank;
    for (int axis = lead < 0 ? -lead : 0; axis < shape->rank; axis++)
        result.step[lead + axis] = shape->dims[axis] == 1 ? 0 : strides->step[axis];
    return result;
}

Strides strides_dense_broadcast(const Shape *shape, const Shape *target) {
    const Strides dense = strides_dense(shape);
    return strides_broadcast(&dense, shape, target);
}

int64_t strides_at(const Strides *strides, const int64_t *index, int rank) {
    int64_t offset = strides->offset;
    for (int axis = 0; axis < rank; axis++)
        offset += index[axis] * strides->step[axis];
    return offset;
}

static bool continues(const Strides *operands, int count, int outer, int inner, int64_t extent) {
    for (int i = 0; i < count; i++)
        if (operands[i].step[outer] != operands[i].step[inner] * extent)
            return false;
    return true;
}

void strides_coalesce(Shape *shape, Strides *operands, int count) {
    int rank = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        const int64_t extent = shape->dims[axis];
        if (extent == 1)
            continue;
        if (rank && continues(operands, count, rank - 1, axis, extent))
            shape->dims[rank - 1] *= extent;
        else
            shape->dims[rank++] = extent;
        for (int i = 0; i < count; i++)
            operands[i].step[rank - 1] = operands[i].step[axis];
    }
    if (rank == 0) {
        shape->dims[rank++] = 1;
        for (int i = 0; i < count; i++)
            operands[i].step[0] = 1;
    }
    shape->rank = rank;
}

typedef struct {
    int64_t to, to_step, from, from_step, count;
} Line;

static inline void copy_items(char *to, const char *from, Line line, int64_t size) {
    for (int64_t i = 0; i < line.count; i++)
        memcpy(to + (line.to + i * line.to_step) * size,
               from + (line.from + i * line.from_step) * size, size);
}

static void copy_line(Tensor *to, const Tensor *from, Line line) {
    const int bits = to->type == from->type ? type_bits(to->type) : 0;
    if (line.to_step == 1 && line.from_step == 1)
        tensor_copy(to, line.to, from, line.from, line.count);
    else if (bits == 8)
        copy_items(to->data, from->data, line, 1);
    else if (bits == 16)
        copy_items(to->data, from->data, line, 2);
    else if (bits == 32)
        copy_items(to->data, from->data, line, 4);
    else if (bits == 64)
        copy_items(to->data, from->data, line, 8);
    else
        for (int64_t i = 0; i < line.count; i++)
            tensor_copy(to, line.to + i * line.to_step, from, line.from + i * line.from_step, 1);
}

void strided_copy(Tensor *to, const Strides *to_strides, const Tensor *from,
                  const Strides *from_strides, const Shape *shape) {
    if (shape_count(shape) == 0)
        return;
    Shape lines = *shape;
    Strides sides[2] = {*to_strides, *from_strides};
    strides_coalesce(&lines, sides, 2);
    const int inner = --lines.rank;
    int64_t index[MAX_RANK] = {0};
    do {
        copy_line(to, from,
                  (Line){strides_at(&sides[0], index, inner), sides[0].step[inner],
                         strides_at(&sides[1], index, inner), sides[1].step[inner],
                         lines.dims[inner]});
    } while (index_next(index, &lines));
}
