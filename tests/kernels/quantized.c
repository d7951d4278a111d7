#include "tests/kernels/quantized.h"

#include <math.h>

enum { CHANNEL = 1, MOST_ITEMS = 12000 };

static Shape along(Shape shape, int axis) {
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? shape.dims[i] : 1;
    return shape;
}

static double odd_step(Script *s) {
    return between(s, 1000, 1999) * 1.1e-5;
}

static void quantize_through_integers(Script *s, const char *name) {
    const bool is_signed = sometimes(s);
    const int lowest = is_signed ? -128 : 0;
    const int zero = between(s, 60, 160);
    const double step = odd_step(s);
    say(s, "lo = Const f32[] %.9g; hi = Const f32[] %.9g; a = Const f32[] %d; b = Const f32[] %d;",
        -zero * step, (255 - zero) * step, lowest, lowest + 255);
    say(s, "q = FakeQuantize(%s, lo, hi, a, b) levels=256; q = Convert(q) destination_type=%s;",
        name, is_signed ? "i8" : "u8");
    say(s, "q = Convert(q) destination_type=f32; z = Const f32[] %d; k = Const f32[] %.9g;",
        lowest + zero, step);
    say(s, "q = Subtract(q, z); %s = Multiply(q, k);", name);
}

// Zero is mostly one of the levels. Where it is not, no code can pad.
static void quantize(Script *s, const char *name, bool may_vary) {
    const int steps = between(s, 0, 7) ? 255 : 15;
    const double zero = (double[]){0, 128, between(s, 40, 200), 100.4}[between(s, 0, 9) / 3];
    const double step = odd_step(s) * 255 / steps;
    const double below = steps == 255 ? zero : 7;
    if (between(s, 0, 5) == 0) {
        quantize_through_integers(s, name);
        return;
    }
    if (may_vary && sometimes(s)) {
        const Shape shape = along(shape_of(s, name), CHANNEL);
        say(s, "k = Const f32%s random 0.01 0.02; z = Const u8%s random 0 200;",
            shape_text(&shape).text, shape_text(&shape).text);
        say(s,
            "z = Convert(z) destination_type=f32; lo = Multiply(z, k); lo = Negative(lo);"
            "steps = Const f32[] %d; hi = Multiply(k, steps); hi = Add(hi, lo);",
            steps);
    } else {
        say(s, "lo = Const f32[] %.9g; hi = Const f32[] %.9g;", -below * step,
            (steps - below) * step);
    }
    say(s, "%s = FakeQuantize(%s, lo, hi, lo, hi) levels=%d;", name, name, steps + 1);
}

// `scales` has ones along the axes that are summed over.
static void weights(Script *s, Shape shape, Shape scales) {
    const double bound = 1.5 / sqrt((double)shape_count(&shape) / (double)shape_count(&scales));
    const ShapeText whole = shape_text(&shape);
    const ShapeText each = shape_text(sometimes(s) ? &SCALAR_SHAPE : &scales);
    const int form = between(s, 0, 4);
    if (form == 0) {
        say(s,
            "w = Const f32%s random %g %g; hi = Const f32[] %g; lo = Const f32[] %g;"
            "w = FakeQuantize(w, lo, hi, lo, hi) levels=255;",
            whole.text, -bound, bound, bound, -bound);
        return;
    }
    say(s, "w = Const %s%s random %s; w = Convert(w) destination_type=f32;", form > 2 ? "i8" : "u8",
        whole.text, form > 2 ? "-128 127" : "0 255");
    if (form == 1) {
        say(s,
            "lo = Const f32[] 0; hi = Const f32[] 254; a = Const f16[] %g; b = Const f16[] %g;"
            "a = Convert(a) destination_type=f32; b = Convert(b) destination_type=f32;"
            "w = FakeQuantize(w, lo, hi, a, b) levels=255;",
            -bound, bound);
        return;
    }
    if (form == 2)
        say(s,
            "z = Const u8%s random 100 156; z = Convert(z) destination_type=f32;"
            "w = Subtract(w, z);",
            each.text);
    say(s, "k = Const f32%s random %g %g; w = Multiply(w, k);", each.text, bound / 256,
        bound / 128);
}

// As TensorFlow Lite stores them, with the axes in another order.
static void transposed_weights(Script *s, Shape shape, Shape scales) {
    const int turn = between(s, 1, shape.rank - 1);
    Shape stored = shape;
    Shape stored_scales = scales;
    int64_t order[MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++) {
        order[axis] = (axis + turn) % shape.rank;
        stored.dims[order[axis]] = shape.dims[axis];
        stored_scales.dims[order[axis]] = scales.dims[axis];
    }
    weights(s, stored, stored_scales);
    say(s, "order = Const i64[%d]", shape.rank);
    say_list(s, " ", order, shape.rank);
    say(s, "; w = Transpose(w, order);");
}

static void finish_layer(Script *s, const char *name, int axis) {
    const Shape by_channel = along(shape_of(s, name), axis);
    say(s, "c = Const f32%s random -0.5 0.5; d = Const f32%s random 0.5 1; %s = Add(%s, c);",
        shape_text(&by_channel).text, shape_text(&by_channel).text, name, name);
    const char *activation = ONE_OF(s, "Identity", "Identity", "Relu", "Relu", "HSwish", "Gelu");
    if (sometimes(s) && axis == CHANNEL)
        say(s, "%s = PRelu(%s, c); %s = Multiply(%s, d);", name, name, name, name);
    else if (between(s, 0, 5) == 0)
        say(s, "%s = Clamp(%s) min=0 max=0.75;", name, name);
    else
        say(s, "%s = %s(%s);", name, activation, name);
}

static void say_each(Script *s, const char *attribute, int axes, int value) {
    say_list(s, attribute, (int64_t[]){value, value, value}, axes);
}

typedef struct {
    int groups, outputs; // of one group
    int size, stride, dilation;
} Filter;

// It keeps the extents, at a stride of 1.
static void convolve(Script *s, const char *name, Filter filter) {
    const Shape x = shape_of(s, "y");
    const int axes = x.rank - 2;
    const int reach = (filter.size - 1) * filter.dilation;
    Shape shape = SHAPE(filter.groups, filter.outputs, x.dims[CHANNEL] / filter.groups);
    Shape scales = SHAPE(filter.groups, filter.outputs, 1);
    for (int axis = 0; axis < axes; axis++) {
        shape.dims[shape.rank++] = filter.size;
        scales.dims[scales.rank++] = 1;
    }
    (sometimes(s) ? transposed_weights : weights)(s, shape, scales);
    say(s, "%s = GroupConvolution-1(y, w)", name);
    say_each(s, " strides=", axes, filter.stride);
    say_each(s, " dilations=", axes, filter.dilation);
    say_each(s, " pads_begin=", axes, reach / 2);
    say_each(s, " pads_end=", axes, reach - reach / 2);
    say(s, ";");
    finish_layer(s, name, CHANNEL);
}

static Filter any_filter(Script *s) {
    const Shape x = shape_of(s, "y");
    const int inputs = (int)x.dims[CHANNEL];
    Filter filter = {1, channels(s, 136), between(s, 1, x.rank > 4 ? 2 : 3), 1 + sometimes(s),
                     1 + (between(s, 0, 5) == 0)};
    const int kind = between(s, 0, 7);
    if (kind < 2)
        filter = (Filter){inputs, 1, sometimes(s) ? between(s, 1, 5) : 3, filter.stride,
                          filter.dilation};
    else if (kind == 2)
        filter = (Filter){inputs % 2 ? inputs : 2, between(s, 1, 9), 3, 1, 1};
    else if (kind == 3)
        filter.outputs = 1;
    else if (kind < 6)
        filter.size = filter.stride = 1;
    const int64_t room = MOST_ITEMS / (shape_count(&x) / inputs * filter.groups);
    filter.outputs = (int)clamp_i64(room, 1, filter.outputs);
    return filter;
}

static void convolution(Script *s) {
    convolve(s, "y", any_filter(s));
}

static void residual_block(Script *s) {
    const int width = (int)shape_of(s, "y").dims[CHANNEL];
    say(s, "skip = Identity(y);");
    convolve(s, "y", (Filter){width, 1, 3, 1, 1});
    quantize(s, "y", false);
    convolve(s, "y", (Filter){1, width, 1, 1, 1});
    if (!sometimes(s))
        quantize(s, "y", false);
    say(s, "%s", ONE_OF(s, "y = Add(skip, y);", "y = Add(y, skip); y = Relu(y);"));
}

static void branches(Script *s) {
    const bool share_grid = sometimes(s);
    convolve(s, "left", (Filter){1, channels(s, 24), 1, 1, 1});
    convolve(s, "right", (Filter){1, channels(s, 24), 3, 1, 1});
    const uint64_t seed = s->seed;
    quantize(s, "left", false);
    s->seed = share_grid ? seed : s->seed;
    quantize(s, "right", false);
    say(s, "y = Concat(left, right) axis=1;");
    convolution(s);
}

static void pool(Script *s) {
    const int axes = shape_of(s, "y").rank - 2;
    const bool is_maximum = !sometimes(s);
    say(s, "y = %s(y) exclude-pad=%s", is_maximum ? "MaxPool-1" : "AvgPool-1",
        ONE_OF(s, "false", "false", "true"));
    say_each(s, " kernel=", axes, 3);
    say_each(s, " strides=", axes, between(s, 1, 2));
    say_each(s, " pads_begin=", axes, 1);
    say_each(s, " pads_end=", axes, 1);
    say(s, ";");
    if (is_maximum)
        convolution(s);
}

static void resize(Script *s) {
    const Shape x = shape_of(s, "y");
    say(s, "sizes = Const i64[2] %d %d; axes = Const i64[2] %d %d;", between(s, 2, 9),
        between(s, 2, 9), x.rank - 2 + (x.rank == 3), x.rank - 1 - 2 * (x.rank == 3));
    say(s, "y = Interpolate-11(y, sizes, axes) shape_calculation_mode=sizes mode=%s;",
        x.rank == 4 ? ONE_OF(s, "nearest", "linear_onnx", "cubic") : "nearest");
}

static void say_reshape(Script *s, Shape shape) {
    say(s, "sizes = Const i64[%d]", shape.rank);
    say_list(s, " ", shape.dims, shape.rank);
    say(s, "; y = Reshape(y, sizes) special_zero=false;");
}

// Ops that leave the codes as they are, but need a copy.
static void movement(Script *s) {
    const Shape x = shape_of(s, "y");
    const int kind = between(s, 0, 3);
    if (kind == 0) {
        say(s, "y = ShuffleChannels(y) axis=1 group=%d;", x.dims[CHANNEL] % 2 ? 1 : 2);
    } else if (kind == 1) {
        say(s, "ends = Const i64[%d] 0", x.rank);
        say_list(s, " ", (int64_t[]){0, 1, 0, 1}, x.rank - 1);
        say(s, "; y = Pad-12(y, ends, ends) pad_mode=%s;", ONE_OF(s, "edge", "symmetric"));
    } else {
        say_reshape(s, SHAPE(x.dims[0], x.dims[CHANNEL], shape_product(&x, 2, x.rank)));
        say(s, "order = Const i64[3] 0 2 1; y = Transpose(y, order);");
        if (kind == 2)
            say_reshape(s, x);
    }
    convolution(s);
}

// So few channels that several pixels share a vector, or so few pixels that orders coincide.
static void slim_block(Script *s) {
    convolve(s, "y", (Filter){1, 1 << between(s, 1, 5), 1, sometimes(s) ? 60 : 1, 1});
    quantize(s, "y", true);
    (sometimes(s) ? pool : sometimes(s) ? convolution : residual_block)(s);
}

static void dense_layer(Script *s) {
    const int rank = shape_of(s, "y").rank;
    if (sometimes(s)) {
        say(s, "axes = Const i64[%d]", rank - 2);
        say_list(s, " ", (int64_t[]){2, 3, 4}, rank - 2);
        say(s, "; y = ReduceMean(y, axes) keep_dims=%s;", ONE_OF(s, "true", "false"));
        quantize(s, "y", false);
    }
    const Shape x = shape_of(s, "y");
    const bool is_transposed = !sometimes(s);
    const int64_t depth = x.dims[x.rank - 1];
    const int columns = channels(s, shape_count(&x) / depth > 200 ? 8 : 136);
    weights(s, is_transposed ? SHAPE(columns, depth) : SHAPE(depth, columns),
            is_transposed ? SHAPE(columns, 1) : SHAPE(1, columns));
    say(s, "y = MatMul(y, w) transpose_b=%s;", is_transposed ? "true" : "false");
    finish_layer(s, "y", x.rank - 1);
}

// Integers throughout, with a zero point that only the run knows.
static void whole_product(Script *s) {
    const int inputs = channels(s, 40);
    const int outputs = channels(s, 72);
    const bool convolves = sometimes(s);
    const Shape shape = convolves ? SHAPE(outputs, inputs, 3) : SHAPE(inputs, outputs);
    input(s, "y", SHAPE(2, convolves ? inputs : 5, convolves ? 7 : inputs));
    say(s,
        "k = Const f32[] 60; y = Abs(y); y = Multiply(y, k); y = Floor(y); y = Add(y, y);"
        "axes = Const i64[3] 0 1 2; z = ReduceMax(y, axes) keep_dims=false;"
        "y = Convert(y) destination_type=u8; y = Convert(y) destination_type=i32;"
        "z = Convert(z) destination_type=u8; z = Convert(z) destination_type=i32;"
        "y = Subtract(y, z); w = Const i32%s random %s;",
        shape_text(&shape).text, ONE_OF(s, "-128 127", "-200 200"));
    say(s, "y = %s; Result(y)",
        convolves ? "Convolution(y, w) strides=1 dilations=1 pads_begin=2 pads_end=1"
                  : "MatMul(y, w)");
}

void write_quantized_network(Script *s) {
    if (between(s, 0, 24) == 0) {
        whole_product(s);
        return;
    }
    static void (*const LAYERS[])(Script *) = {convolution,    convolution, convolution,
                                               residual_block, branches,    pool,
                                               resize,         movement,    slim_block};
    Shape shape = SHAPE(1 + (between(s, 0, 4) == 0), channels(s, 72));
    const int axes = sometimes(s) ? between(s, 1, 3) : 2;
    for (int axis = 0; axis < axes; axis++)
        shape.dims[shape.rank++] = between(s, 1, (int[]){60, 12, 4}[axes - 1]);
    input(s, "y", shape);
    for (int layers = between(s, 1, 3); layers > 0; layers--) {
        quantize(s, "y", true);
        LAYERS[between(s, 0, COUNT_OF(LAYERS) - 1)](s);
    }
    if (sometimes(s)) {
        quantize(s, "y", false);
        dense_layer(s);
    }
    if (!sometimes(s))
        quantize(s, "y", true);
    say(s, "Result(y)");
}
