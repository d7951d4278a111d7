#include "ops/support.h"

enum { MASK_BITS = 32 };

static bool selects(unsigned inputs, int input) {
    // The last bit stands for all later inputs too, so that ~0U means every input.
    return inputs & INPUT(input < MASK_BITS ? input : MASK_BITS - 1);
}

static bool is_boolean(ElementType type) {
    return type == OVR_BOOLEAN;
}

static Status require_kind(const OpCall *call, unsigned inputs, bool (*is_kind)(ElementType),
                           const char *kind) {
    for (int i = 0; i < call->in_count; i++)
        REQUIRE(!selects(inputs, i) || is_kind(op_input_type(call, i)), call->error,
                "input %d must be %s, not %s", i, kind, type_name(op_input_type(call, i)));
    return OVR_OK;
}

Status op_require_floats(const OpCall *call, unsigned inputs) {
    return require_kind(call, inputs, type_is_float, "a float");
}

Status op_require_integers(const OpCall *call, unsigned inputs) {
    return require_kind(call, inputs, type_is_integer, "an integer");
}

Status op_require_booleans(const OpCall *call, unsigned inputs) {
    return require_kind(call, inputs, is_boolean, "boolean");
}

Status op_require_same_types(const OpCall *call, unsigned inputs) {
    const int first = __builtin_ctz(inputs);
    for (int i = first + 1; i < call->in_count; i++)
        REQUIRE(!selects(inputs, i) || op_input_type(call, i) == op_input_type(call, first),
                call->error, "inputs %d and %d must have one type, not %s and %s", first, i,
                type_name(op_input_type(call, first)), type_name(op_input_type(call, i)));
    return OVR_OK;
}

Status op_require_rank(const OpCall *call, int input, int min_rank, int max_rank) {
    const Shape *shape = &call->in[input].shape;
    if (shape->rank == DYNAMIC || (shape->rank >= min_rank && shape->rank <= max_rank))
        return OVR_OK;
    if (min_rank == max_rank)
        return INVALID(call->error, "input %d must have rank %d, but its shape is %s", input,
                       min_rank, shape_text(shape).text);
    return INVALID(call->error, "input %d must have rank %d to %d, but its shape is %s", input,
                   min_rank, max_rank, shape_text(shape).text);
}

Status op_require_shape(const OpCall *call, int input, Shape expected) {
    const Shape *shape = &call->in[input].shape;
    REQUIRE(shapes_compatible(shape, &expected), call->error, "input %d must have shape %s, not %s",
            input, shape_text(&expected).text, shape_text(shape).text);
    return OVR_OK;
}

Status op_require_scalar(const OpCall *call, int input) {
    const Shape *shape = &call->in[input].shape;
    REQUIRE(dims_compatible(shape_count(shape), 1), call->error,
            "input %d must have one element, but its shape is %s", input, shape_text(shape).text);
    return OVR_OK;
}

Status op_axis(const OpCall *call, int64_t axis, int rank, int *normal) {
    return axis_check(axis, rank, normal, call->error);
}

Status op_axis_once(const OpCall *call, int64_t axis, int rank, unsigned *listed, int *normal) {
    TRY(op_axis(call, axis, rank, normal));
    REQUIRE(!(*listed >> *normal & 1), call->error, "axis %d is listed twice", *normal);
    *listed |= 1U << *normal;
    return OVR_OK;
}

Status op_broadcast(const OpCall *call, Shape *shape, const Shape *other) {
    REQUIRE(shape_broadcast(shape, other, shape), call->error, "shapes %s and %s do not broadcast",
            shape_text(shape).text, shape_text(other).text);
    return OVR_OK;
}

bool op_has_values(const OpCall *call, unsigned inputs) {
    for (int i = 0; i < call->in_count; i++)
        if (selects(inputs, i) && !tensor_has_values(&call->in[i]))
            return false;
    return true;
}

Status op_read_floats(const OpCall *call, int input, Floats *list) {
    const int64_t count = tensor_count(&call->in[input]);
    if (count > INT32_MAX)
        return UNSUPPORTED(call->error, "input %d has more than 2^31 elements", input);
    double *items = OP_SCRATCH(call, double, count);
    REQUIRE_MEMORY(items, call->error);
    tensor_read(&call->in[input], 0, count, OVR_F64, items);
    *list = (Floats){items, (int)count};
    return OVR_OK;
}

Status op_read_axis(const OpCall *call, int input, int rank, int *axis) {
    TRY(op_require_scalar(call, input));
    return op_axis(call, tensor_get_int(&call->in[input], 0), rank, axis);
}

Status op_read_axes(const OpCall *call, int input, int rank, unsigned *mask) {
    *mask = 0;
    const int64_t count = tensor_count(&call->in[input]);
    for (int64_t i = 0; i < count; i++) {
        int axis;
        TRY(op_axis(call, tensor_get_int(&call->in[input], i), rank, &axis));
        *mask |= 1U << axis;
    }
    return OVR_OK;
}

Status op_read_shape(const OpCall *call, int input, Shape *shape) {
    const Tensor *dims = &call->in[input];
    const int64_t rank = tensor_count(dims);
    *shape = rank == DYNAMIC ? UNKNOWN_SHAPE : SCALAR_SHAPE;
    for (int64_t i = 0; i < rank; i++) {
        const int64_t dim = dims->data ? tensor_get_int(dims, i) : DYNAMIC;
        REQUIRE(dim >= 0 || !dims->data, call->error,
                "input %d gives the negative dimension %" PRId64, input, dim);
        TRY(shape_append(shape, dim, call->error));
    }
    return shape_check(shape, call->error);
}

Status op_types_float(OpCall *call) {
    return op_require_floats(call, INPUT(0));
}

Status op_types_all_float(OpCall *call) {
    return op_require_floats(call, ~0U);
}

Status op_types_all_same(OpCall *call) {
    return op_require_same_types(call, ~0U);
}

Status op_infer_same_shape(OpCall *call) {
    call->out[0].shape = call->in[0].shape;
    return OVR_OK;
}

Status op_evaluate_copy(OpCall *call) {
    tensor_copy(&call->out[0], 0, &call->in[0], 0, tensor_count(&call->out[0]));
    return OVR_OK;
}

int64_t work_per_element(const Tensor *tensor, int64_t steps) {
    return saturating_multiply(shape_span(&tensor->shape), max_i64(steps, 1));
}

int64_t work_by_row_length(const OpCall *call) {
    return work_per_element(&call->out[0], call->in[0].shape.dims[call->in[0].shape.rank - 1]);
}

int64_t work_per_line(const Tensor *tensor, int axis, int64_t steps) {
    Tensor lines = *tensor;
    lines.shape.dims[axis_from_start(axis, lines.shape.rank)] = 1;
    return work_per_element(&lines, steps);
}

Status op_allocate_output_with_tail(OpCall *call, int output, Shape shape, size_t tail_bytes) {
    Tensor *tensor = &call->out[output];
    TRY(shape_check(&shape, call->error));
    tensor->shape = shape;
    TRY(buffer_reserve(&call->storage[output], tensor_bytes(tensor) + tail_bytes, call->error));
    tensor->data = call->storage[output].data;
    return OVR_OK;
}

Status op_allocate_output(OpCall *call, int output, Shape shape) {
    return op_allocate_output_with_tail(call, output, shape, 0);
}
