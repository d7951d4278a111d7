// Convolutions and pooling.
#include "ir_reader/legacy/translation.h"

#include <inttypes.h>
#include <string.h>

// Keeps products with a dimension within i64.
enum { LARGEST_WINDOW_VALUE = 1 << 20 };

typedef enum { PADS_GIVEN, PADS_SAME_UPPER, PADS_SAME_LOWER, PADS_VALID } Padding;

// Each list has a value for each spatial axis.
typedef struct {
    Shape kernel, strides, dilations, begin, end;
    Padding padding;
} Sliding;

// Before v3 there were no lists, but an attribute for each of two axes.
static void read_list(Translation *t, const char *name, const char *y_name, const char *x_name,
                      int least, Shape *list) {
    AttributeReader *attributes = t->attributes;
    if (attr_has(attributes, "kernel")) {
        const Ints given = attr_ints(attributes, name);
        if (given.count && require(t, given.count == list->rank, "%s has %d values, but needs %d",
                                   name, given.count, list->rank))
            memcpy(list->dims, given.items, list->rank * sizeof(int64_t));
    } else {
        list->dims[0] = attr_int(attributes, y_name, list->dims[0]);
        list->dims[1] = attr_int(attributes, x_name, list->dims[1]);
    }
    for (int axis = 0; axis < list->rank; axis++) {
        const int64_t value = list->dims[axis];
        require(t, value >= 0 && value <= LARGEST_WINDOW_VALUE,
                "%s holds %" PRId64 ", which is out of range", name, value);
        list->dims[axis] = max_i64(value, least); // the old engine read 0 as 1
    }
}

static bool read_sliding(Translation *t, Sliding *window) {
    const int rank = t->in[0]->shape.rank - 2;
    const bool has_lists = attr_has(t->attributes, "kernel");
    if (!require(t, has_lists || attr_has(t->attributes, "kernel-x"), "it has no kernel") ||
        !require(t, (has_lists ? rank >= 1 && rank <= 3 : rank == 2) && t->shape.rank == rank + 2,
                 "it cannot turn %s into %s", shape_text(&t->in[0]->shape).text,
                 shape_text(&t->shape).text))
        return false;
    window->kernel = window->strides = window->dilations = window->begin = (Shape){.rank = rank};
    read_list(t, "kernel", "kernel-y", "kernel-x", 0, &window->kernel);
    read_list(t, "strides", "stride-y", "stride-x", 1, &window->strides);
    read_list(t, "dilations", "dilation-y", "dilation-x", 1, &window->dilations);
    read_list(t, "pads_begin", "pad-y", "pad-x", 0, &window->begin);
    window->end = window->begin;
    read_list(t, "pads_end", "pad-b", "pad-r", 0, &window->end);
    window->padding =
        attr_enum(t->attributes, "auto_pad", "explicit,notset|same_upper|same_lower|valid", 0);
    if (window->padding == PADS_VALID)
        window->begin = window->end = (Shape){.rank = rank};
    return require(t, t->emitter->status || shape_count(&window->kernel), "its kernel is empty");
}

static int64_t span_of(const Sliding *window, int axis) {
    return (window->kernel.dims[axis] - 1) * window->dilations.dims[axis] + 1;
}

// The padding at the end with which `positions` windows exactly cover `extent`.
static int64_t exact_end(const Sliding *window, int axis, int64_t extent, int64_t positions) {
    return (positions - 1) * window->strides.dims[axis] + span_of(window, axis) - extent -
           window->begin.dims[axis];
}

static int64_t needed_end(const Translation *t, const Sliding *window, int axis) {
    return exact_end(window, axis, t->in[0]->shape.dims[2 + axis], t->shape.dims[2 + axis]);
}

static bool pads_to_same(const Sliding *window) {
    return window->padding == PADS_SAME_UPPER || window->padding == PADS_SAME_LOWER;
}

// Whether the pads give the declared output, with the number of windows rounded up or down.
static bool pads_fit(const Translation *t, const Sliding *window, bool rounds_up) {
    for (int axis = 0; axis < window->kernel.rank; axis++) {
        const int64_t spare = window->end.dims[axis] - needed_end(t, window, axis);
        if ((rounds_up ? ceil_div : floor_div)(spare, window->strides.dims[axis]) != 0)
            return false;
    }
    return true;
}

// The old engine took the padding at the end from the output's dims, and converters relied on that.
static void fit_pads(const Translation *t, Sliding *window) {
    if (pads_to_same(window) || pads_fit(t, window, false))
        return;
    for (int axis = 0; axis < window->kernel.rank; axis++)
        window->end.dims[axis] =
            clamp_i64(needed_end(t, window, axis), 0,
                      max_i64(window->end.dims[axis], span_of(window, axis) - 1));
}

static const char *sliding_pattern(Translation *t, const char *op, const Sliding *window) {
    static const char MODES[][12] = {"explicit", "same_upper", "same_lower", "explicit"};
    return TEXT(t, "%s strides=%s pads_begin=%s pads_end=%s auto_pad=%s", op,
                shape_list_text(&window->strides).text, shape_list_text(&window->begin).text,
                shape_list_text(&window->end).text, MODES[window->padding]);
}

static const char *dilated_pattern(Translation *t, const char *op, const Sliding *window) {
    return TEXT(t, "%s dilations=%s", sliding_pattern(t, op, window),
                shape_list_text(&window->dilations).text);
}

// [groups, outputs, inputs, kernel...], with the channels of one group.
static bool read_filter_shape(Translation *t, const Sliding *window, Shape *shape) {
    const int64_t groups = attr_int_from(t->attributes, "group", 1, 1);
    const int64_t inputs = t->in[0]->shape.dims[1], outputs = t->shape.dims[1];
    *shape = SHAPE(groups, outputs / groups, inputs / groups);
    for (int axis = 0; axis < window->kernel.rank; axis++)
        shape->dims[shape->rank++] = window->kernel.dims[axis];
    return require(t, inputs % groups == 0 && outputs % groups == 0,
                   "%" PRId64 " groups do not divide its channels", groups);
}

static void merge_groups(Shape *filter) {
    filter->dims[1] *= filter->dims[0];
    memmove(filter->dims, filter->dims + 1, --filter->rank * sizeof(int64_t));
}

static Value *add_biases(Translation *t, Value *product, int index) {
    if (!has_weights(t, "biases", index))
        return product;
    const Shape shape = channel_shape(t, t->shape.dims[1]);
    return emit_add(t->emitter, product, weights_of(t, "biases", index, &shape));
}

// `op` is the name without "Group".
static Value *convolve(Translation *t, const char *op, const Sliding *window, Shape *filter) {
    const bool is_grouped = filter->dims[0] > 1;
    if (!is_grouped)
        merge_groups(filter);
    const char *pattern =
        dilated_pattern(t, TEXT(t, "%s%s", is_grouped ? "Group" : "", op), window);
    return add_biases(t, APPLY(t, pattern, t->in[0], weights_of(t, "weights", 1, filter)), 2);
}

static bool read_convolution(Translation *t, Sliding *window, Shape *filter) {
    if (!read_sliding(t, window))
        return false;
    fit_pads(t, window);
    return read_filter_shape(t, window, filter);
}

static Value *convolution(Translation *t) {
    Sliding window;
    Shape filter;
    return read_convolution(t, &window, &filter) ? convolve(t, "Convolution-1", &window, &filter)
                                                 : NULL;
}

static Value *deformable_convolution(Translation *t) {
    Sliding window;
    Shape filter;
    if (!read_convolution(t, &window, &filter))
        return NULL;
    merge_groups(&filter);
    Value *weights = weights_of(t, "weights", 2, &filter);
    return add_biases(
        t, APPLY(t, dilated_pattern(t, t->form->op, &window), t->in[0], t->in[1], weights), 3);
}

// OpenVINO's BinaryConvolution takes its bits only from a FakeQuantize.
static Value *binarised(Translation *t, Value *value) {
    if (node_is(value->producer, "FakeQuantize"))
        return value;
    Value *zero = number(t, 0);
    return APPLY(t, "FakeQuantize-1 levels=2", value, zero, zero, zero, number(t, 1));
}

// The weights are bits, whatever the layer's precision says.
static Value *binary_convolution(Translation *t) {
    Sliding window;
    Shape filter;
    const Element *blob = find_blob(t, "weights");
    if (!read_convolution(t, &window, &filter) || !require(t, blob, "it has no <weights>") ||
        !emitter_support(t->emitter, filter.dims[0] == 1, "a binary convolution in groups"))
        return NULL;
    merge_groups(&filter);
    Value *weights = blob_constant(t, blob, OVR_U1, &filter);
    Value *bits = binarised(t, t->in[0]);
    return add_biases(t, APPLY(t, dilated_pattern(t, t->form->op, &window), bits, weights), 1);
}

static Value *deconvolution(Translation *t) {
    Sliding window;
    Shape filter;
    if (!read_sliding(t, &window) || !read_filter_shape(t, &window, &filter))
        return NULL;
    Shape extra = {.rank = window.kernel.rank};
    for (int axis = 0; axis < extra.rank; axis++) {
        const int64_t stride = window.strides.dims[axis];
        const int64_t total = max_i64(span_of(&window, axis) - stride, 0);
        if (pads_to_same(&window))
            window.begin.dims[axis] = (total + (window.padding == PADS_SAME_LOWER)) / 2;
        const int64_t end =
            exact_end(&window, axis, t->shape.dims[2 + axis], t->in[0]->shape.dims[2 + axis]);
        window.end.dims[axis] = max_i64(end, 0);
        extra.dims[axis] = clamp_i64(-end, 0, stride - 1);
    }
    window.padding = PADS_GIVEN;
    const int64_t outputs = filter.dims[1];
    filter.dims[1] = filter.dims[2];
    filter.dims[2] = outputs;
    return convolve(
        t, TEXT(t, "ConvolutionBackpropData-1 output_padding=%s", shape_list_text(&extra).text),
        &window, &filter);
}

// The default was to round up, but to drop a window that starts beyond the input. The dims tell
// what came of it.
static bool rounds_up(Translation *t, const Sliding *window) {
    const int spelled = attr_enum(t->attributes, "rounding-type", "floor|ceil", 1);
    return window->padding == PADS_GIVEN && pads_fit(t, window, true) &&
           (attr_enum(t->attributes, "rounding_type", "floor|ceil", spelled) ||
            !pads_fit(t, window, false));
}

// The old engine counted the padding in an average only if there was some at the start.
static bool counts_padding(Translation *t, const Sliding *window) {
    bool starts_padded = pads_to_same(window);
    for (int axis = 0; axis < window->begin.rank; axis++)
        starts_padded |= window->begin.dims[axis] > 0;
    return starts_padded && !attr_bool(t->attributes, "exclude-pad", false);
}

static Value *pool(Translation *t, const char *op, const Sliding *window, bool is_ceil,
                   Value *data) {
    return APPLY(t,
                 TEXT(t, "%s kernel=%s rounding_type=%s", sliding_pattern(t, op, window),
                      shape_list_text(&window->kernel).text, is_ceil ? "ceil" : "floor"),
                 data);
}

// What a window had beyond the padding did not count, but would in OpenVINO today. So the average
// over the whole window is divided by the share that lies within.
static Value *overhanging_average(Translation *t, const char *op, Sliding *window) {
    Sliding overhang = *window;
    Shape padded = channel_shape(t, 1);
    for (int axis = 0; axis < window->end.rank; axis++) {
        padded.dims[2 + axis] =
            t->in[0]->shape.dims[2 + axis] + window->begin.dims[axis] + window->end.dims[axis];
        overhang.begin.dims[axis] = 0;
        overhang.end.dims[axis] = needed_end(t, window, axis) - window->end.dims[axis];
        window->end.dims[axis] += overhang.end.dims[axis];
    }
    Value *shares = pool(t, op, &overhang, false, filled(t, number(t, 1), &padded));
    return APPLY(t, "Divide-1", pool(t, op, window, false, t->in[0]), shares);
}

static Value *pooling(Translation *t) {
    Sliding window;
    if (!read_sliding(t, &window))
        return NULL;
    const bool is_average = attr_enum(t->attributes, "pool-method", "max|avg", 0);
    const bool is_ceil = rounds_up(t, &window);
    const bool counts_pads = is_average && counts_padding(t, &window);
    const char *op = !is_average   ? "MaxPool-1"
                     : counts_pads ? "AvgPool-1 exclude-pad=false"
                                   : "AvgPool-1 exclude-pad=true";
    if (is_ceil && counts_pads && !pads_fit(t, &window, false))
        return overhanging_average(t, op, &window);
    if (!is_ceil)
        fit_pads(t, &window);
    return pool(t, op, &window, is_ceil, t->in[0]);
}

const LayerForm WINDOW_FORMS[] = {
    {"Convolution", "f?ff", NULL, convolution},
    {"Deconvolution", "f?ff", NULL, deconvolution},
    {"BinaryConvolution", "f", "BinaryConvolution-1 mode=$|xnor-popcount pad_value=$|0",
     binary_convolution},
    {"DeformableConvolution", "ff?ff",
     "DeformableConvolution-1 group=$|1 deformable_group=$|$num_deformable_group|1",
     deformable_convolution},
    {"Pooling", "f", NULL, pooling},
    {0},
};
