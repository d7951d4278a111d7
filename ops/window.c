#include "ops/window.h"

#include "ops/support.h"

void window_parse_list(AttributeReader *reader, WindowAttrs *attrs, const char *name, int64_t least,
                       int64_t fallback, int64_t *list) {
    const Ints given = attr_ints(reader, name);
    attr_check(reader, given.count <= WINDOW_AXES,
               "attribute %s has %d values, but at most 3 spatial axes are supported", name,
               given.count);
    attr_check(reader, !given.count || !attrs->rank || given.count == attrs->rank,
               "attribute %s has %d values, but the other lists have %d", name, given.count,
               attrs->rank);
    if (given.count)
        attrs->rank = given.count;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        const int item = axis + given.count - WINDOW_AXES;
        list[axis] = item < 0 ? fallback : given.items[item];
        attr_check(reader, list[axis] >= least && list[axis] <= INT32_MAX,
                   "attribute %s holds %" PRId64 ", which is out of range", name, list[axis]);
    }
}

void window_parse(AttributeReader *reader, WindowAttrs *attrs) {
    attrs->auto_pad =
        attr_enum(reader, "auto_pad", "explicit,notset|same_upper,auto|same_lower|valid", 0);
    window_parse_list(reader, attrs, "strides", 1, 1, attrs->stride);
    window_parse_list(reader, attrs, "dilations", 1, 1, attrs->dilation);
    if (attrs->auto_pad != AUTO_PAD_NONE)
        return;
    window_parse_list(reader, attrs, "pads_begin", INT32_MIN, 0, attrs->pad_begin);
    window_parse_list(reader, attrs, "pads_end", INT32_MIN, 0, attrs->pad_end);
}

void window_extents(const Shape *shape, int rank, int64_t *extents) {
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        extents[axis] =
            axis < WINDOW_AXES - rank ? 1 : shape->dims[shape->rank - WINDOW_AXES + axis];
}

int64_t window_span(const Window *window, int axis) {
    if (window->kernel[axis] == DYNAMIC)
        return DYNAMIC;
    return dim_add(dim_multiply(window->kernel[axis] - 1, window->dilation[axis]), 1);
}

Status window_init(const OpCall *call, const WindowAttrs *attrs, const int64_t *kernel,
                   Window *window) {
    const Shape *data = &call->in[0].shape;
    TRY(op_require_rank(call, 0, 3, 2 + WINDOW_AXES));
    *window = (Window){.rank = data->rank - 2};
    REQUIRE(!attrs->rank || attrs->rank == window->rank, call->error,
            "its attributes are for %d spatial axes, but its input is %s", attrs->rank,
            shape_text(data).text);
    window_extents(data, window->rank, window->input);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        window->kernel[axis] = kernel[axis];
        window->stride[axis] = attrs->stride[axis];
        window->dilation[axis] = attrs->dilation[axis];
        window->pad_begin[axis] = attrs->pad_begin[axis];
        window->pad_end[axis] = attrs->pad_end[axis];
        REQUIRE(kernel[axis] != 0, call->error, "its kernel is empty");
        REQUIRE(window_span(window, axis) <= MAX_ELEMENTS, call->error,
                "its dilated kernel is too large");
    }
    REQUIRE(shape_span(&SHAPE(kernel[0], kernel[1], kernel[2])) <= MAX_ELEMENTS, call->error,
            "its kernel is too large");
    return OVR_OK;
}

static void pad_to_same(Window *window, int axis, AutoPad auto_pad) {
    const int64_t input = window->input[axis];
    const int64_t span = window_span(window, axis);
    window->output[axis] = input == DYNAMIC ? DYNAMIC : ceil_div(input, window->stride[axis]);
    if (input == DYNAMIC || span == DYNAMIC)
        return;
    const int64_t total =
        max_i64((window->output[axis] - 1) * window->stride[axis] + span - input, 0);
    window->pad_begin[axis] = auto_pad == AUTO_PAD_SAME_UPPER ? total / 2 : total - total / 2;
    window->pad_end[axis] = total - window->pad_begin[axis];
}

static Status count_positions(Window *window, int axis, WindowRounding rounding, Error *error) {
    const int64_t input = window->input[axis];
    const int64_t span = window_span(window, axis);
    const int64_t stride = window->stride[axis];
    window->output[axis] = DYNAMIC;
    if (input == DYNAMIC || span == DYNAMIC)
        return OVR_OK;
    const int64_t padded = input + window->pad_begin[axis] + window->pad_end[axis];
    int64_t last = (rounding == WINDOW_FLOOR ? floor_div : ceil_div)(padded - span, stride);
    REQUIRE(last >= 0, error,
            "its window of %" PRId64 " is larger than the padded input's %" PRId64 " on axis %d",
            span, padded, axis + window->rank - 1);
    if (rounding == WINDOW_CEIL_TORCH && last * stride >= input + window->pad_begin[axis])
        last--;
    window->output[axis] = last + 1;
    return OVR_OK;
}

Status window_resolve(const OpCall *call, const WindowAttrs *attrs, const int64_t *kernel,
                      Window *window) {
    TRY(window_init(call, attrs, kernel, window));
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        if (attrs->auto_pad == AUTO_PAD_SAME_UPPER || attrs->auto_pad == AUTO_PAD_SAME_LOWER)
            pad_to_same(window, axis, attrs->auto_pad);
        else
            TRY(count_positions(window, axis, attrs->rounding, call->error));
    }
    return OVR_OK;
}

Status window_read_output(const OpCall *call, int input, Window *window) {
    Shape wanted = shape_of_rank(window->rank);
    TRY(op_require_shape(call, input, SHAPE(window->rank)));
    if (op_has_values(call, INPUT(input)))
        TRY(op_read_shape(call, input, &wanted));
    window_extents(&wanted, window->rank, window->output);
    return OVR_OK;
}

Shape window_output_shape(const Window *window, int64_t batch, int64_t channels) {
    Shape shape = SHAPE(batch, channels);
    for (int axis = WINDOW_AXES - window->rank; axis < WINDOW_AXES; axis++)
        shape.dims[shape.rank++] = window->output[axis];
    return shape;
}

Span window_clip(int64_t start, int64_t step, int64_t count, int64_t extent) {
    const int64_t begin = clamp_i64(ceil_div(-start, step), 0, count);
    return (Span){begin, clamp_i64(ceil_div(extent - start, step), begin, count)};
}

Span window_taps(const Window *window, int axis, int64_t output) {
    return window_clip(output * window->stride[axis] - window->pad_begin[axis],
                       window->dilation[axis], window->kernel[axis], window->input[axis]);
}
