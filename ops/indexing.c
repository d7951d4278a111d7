#include "ops/indexing.h"
#include "core/inline.h"

#include <string.h>

Status op_types_indexed(OpCall *call) {
    return op_require_integers(call, ~INPUT(0));
}

Status op_types_loosely_indexed(OpCall *call) {
    REQUIRE(call->in_count < 2 || op_input_type(call, 1) != OVR_STRING, call->error,
            "input 1 cannot be a string");
    return OVR_OK;
}

int64_t index_value(const Tensor *indices, int64_t element) {
    const int64_t value = tensor_get_int(indices, element);
    return value < 0 && indices->type == OVR_U64 ? INT64_MAX : value;
}

void index_values(const Tensor *indices, int64_t first, int64_t count, int64_t *values) {
    tensor_read(indices, first, count, OVR_I64, values);
    for (int64_t i = 0; indices->type == OVR_U64 && i < count; i++)
        values[i] = values[i] < 0 ? INT64_MAX : values[i];
}

static Status read_bounded(const OpCall *call, int input, int64_t element, int64_t lowest,
                           int64_t extent, int64_t *position) {
    const int64_t index = index_value(&call->in[input], element);
    REQUIRE(index >= lowest && index < extent, call->error,
            "index %" PRId64 " in input %d is out of range for %" PRId64 " elements", index, input,
            extent);
    *position = index < 0 ? index + extent : index;
    return OVR_OK;
}

Status op_read_position(const OpCall *call, int input, int64_t element, int64_t extent,
                        int64_t *position) {
    return read_bounded(call, input, element, -extent, extent, position);
}

Status op_read_offset(const OpCall *call, int input, int64_t element, int64_t extent,
                      int64_t *offset) {
    return read_bounded(call, input, element, 0, extent, offset);
}

Status op_read_extent(const OpCall *call, int input, int64_t *extent) {
    TRY(op_require_scalar(call, input));
    const bool known = op_has_values(call, INPUT(input));
    *extent = known ? index_value(&call->in[input], 0) : DYNAMIC;
    REQUIRE(!known || *extent >= 0, call->error, "input %d cannot be negative", input);
    return OVR_OK;
}

Status shape_append_dims(Shape *shape, const Shape *from, int begin, int end, Error *error) {
    for (int axis = begin; axis < end; axis++)
        TRY(shape_append(shape, from->dims[axis], error));
    return OVR_OK;
}

void tensor_fill(Tensor *tensor, int64_t index, int64_t count, const Tensor *value) {
    if (count == 0)
        return;
    ovr_string room = {0}; // the widest element
    Tensor zero = {tensor->type, SCALAR_SHAPE, &room};
    tensor_clear(&zero);
    tensor_copy(tensor, index, value ? value : &zero, 0, 1);
    for (int64_t filled = 1; filled < count; filled *= 2)
        tensor_copy(tensor, index + filled, tensor, index, min_i64(filled, count - filled));
}

// With a constant size, this is a loop of plain moves.
ALWAYS_INLINE void pick_bytes(char *to, const char *from, const int64_t *starts, int64_t count,
                              size_t element_size, size_t run_size) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++, to += run_size) {
        if (starts[i] < 0)
            memset(to, 0, run_size);
        else
            memcpy(to, from + starts[i] * element_size, run_size);
    }
}

void tensor_pick(Tensor *to, int64_t index, const Tensor *from, const int64_t *starts,
                 int64_t count, int64_t length) {
    const size_t size = type_bits(to->type) / 8;
    if (to->type != from->type || size == 0 || length == 0) {
        for (int64_t i = 0; i < count; i++, index += length) {
            if (starts[i] < 0)
                tensor_fill(to, index, length, NULL);
            else
                tensor_copy(to, index, from, starts[i], length);
        }
        return;
    }
    char *out = (char *)to->data + index * size;
    if (length == 1 && size == 1)
        pick_bytes(out, from->data, starts, count, 1, 1);
    else if (length == 1 && size == 4)
        pick_bytes(out, from->data, starts, count, 4, 4);
    else if (length == 1 && size == 8)
        pick_bytes(out, from->data, starts, count, 8, 8);
    else
        pick_bytes(out, from->data, starts, count, size, size * length);
}

ALWAYS_INLINE void put_elements(char *to, const int64_t *starts, int64_t count, const char *from,
                                int64_t step, size_t size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + starts[i] * size, from + i * step * size, size);
}

void tensor_put(Tensor *to, const int64_t *starts, int64_t count, int64_t length,
                const Tensor *from, int64_t step) {
    const int bits = to->type == from->type && length == 1 ? type_bits(to->type) : 0;
    if (bits == 32)
        put_elements(to->data, starts, count, from->data, step, 4);
    else if (bits == 64)
        put_elements(to->data, starts, count, from->data, step, 8);
    else
        for (int64_t i = 0; i < count; i++)
            tensor_copy(to, starts[i], from, i * step, length);
}

Status op_locate_tuples(const OpCall *call, int first_axis, int64_t **starts) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    const int length = (int)indices->dims[indices->rank - 1];
    const int64_t tuples = shape_product(indices, 0, indices->rank - 1);
    const int64_t slice_size = shape_product(data, first_axis + length, data->rank);
    int64_t *list = *starts = OP_SCRATCH(call, int64_t, tuples * max_i64(length, 1));
    REQUIRE_MEMORY(list, call->error);
    index_values(&call->in[1], 0, tuples * length, list);
    for (int64_t tuple = 0, element = 0; tuple < tuples; tuple++) {
        int64_t slice = 0;
        for (int i = 0; i < length; i++, element++) {
            const int64_t extent = data->dims[first_axis + i];
            const int64_t position = list[element] < 0 ? list[element] + extent : list[element];
            if (position < 0 || position >= extent) // for its message
                return op_read_position(call, 1, element, extent, &slice);
            slice = slice * extent + position;
        }
        list[tuple] = slice * slice_size;
    }
    return OVR_OK;
}

Status op_require_elements_fit(const OpCall *call, int axis) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    TRY(op_require_rank(call, 1, data->rank, data->rank));
    for (int i = 0; i < data->rank; i++)
        REQUIRE(i == axis || data->dims[i] == DYNAMIC || indices->dims[i] <= data->dims[i],
                call->error, "indices %s are larger than data %s on axis %d",
                shape_text(indices).text, shape_text(data).text, i);
    return OVR_OK;
}

Status op_locate_elements(const OpCall *call, int axis, int64_t **elements) {
    const Shape *data = &call->in[0].shape;
    const Shape *indices = &call->in[1].shape;
    const int64_t count = shape_count(indices);
    *elements = OP_SCRATCH(call, int64_t, count);
    REQUIRE_MEMORY(*elements, call->error);
    Strides across = strides_dense(data);
    const int64_t along = across.step[axis];
    across.step[axis] = 0;
    index_values(&call->in[1], 0, count, *elements);
    Shape lines = *indices;
    const int64_t length = lines.dims[--lines.rank], step = across.step[lines.rank];
    const int64_t extent = data->dims[axis];
    int64_t line[MAX_RANK] = {0};
    for (int64_t *element = *elements; element < *elements + count; index_next(line, &lines)) {
        int64_t start = strides_at(&across, line, lines.rank);
        for (const int64_t *end = element + length; element < end; element++, start += step) {
            const int64_t position = *element < 0 ? *element + extent : *element;
            if (position < 0 || position >= extent) // for its message
                return op_read_position(call, 1, element - *elements, extent, element);
            *element = start + position * along;
        }
    }
    return OVR_OK;
}
