#include "tests/kernels/layers.h"

#include "tests/kernels/layer_parts.h"
#include "tests/support/checks.h"
#include "tests/support/literals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void grouped(Script *s, const char *op, Shape filters, const Sliding *w) {
    const Shape shape = followed_by(filters, w->kernel, w->rank);
    weights(s, "w", shape, shape_product(&shape, 2, shape.rank));
    say(s, "y = %s(y, w)", op);
    say_sliding(s, w);
}

static void convolution(Script *s) {
    const int rank = between(s, 1, 3);
    const Sliding w = random_sliding(s, rank, rank == 3 ? 2 : 4, 18 / rank);
    const int groups = sometimes(s) ? between(s, 2, 3) : 1;
    const int inputs = rank == 1 && sometimes(s) ? 640 : channels(s, 24);
    image(s, "y", groups * inputs, &w);
    const int outputs = channels(s, 80);
    grouped(s, "GroupConvolution", SHAPE(groups, outputs, inputs), &w);
    epilogue(s, 1, true);
    result(s);
}

// A network's first layers.
static void picture(Script *s) {
    const Sliding w = random_sliding(s, 2, 4, 40);
    const int planes = between(s, 1, 4);
    const int outputs = channels(s, 80);
    image(s, "y", planes, &w);
    say(s, "m = Const f32[%d,1,1] random; k = Const f32[] 0.7; %s", planes,
        ONE_OF(s, "", "y = Subtract(y, m);", "y = Multiply(y, m);",
               "y = Add(y, m); y = Multiply(y, k);"));
    grouped(s, "GroupConvolution", SHAPE(1, outputs, planes), &w);
    epilogue(s, 1, false);
    say(s, "w = Const f32[%d,1,1,3,3] random -0.3 0.3; at = Const i32[4] 0 0 1 0;", outputs);
    say(s, "%s",
        ONE_OF(
            s, "", "y = Pad(y, at, at) pad_mode=edge;",
            "y = MaxPool-14(y) kernel=3,3 strides=2,1 pads_begin=1,1 pads_end=1,1;",
            "y = GroupConvolution(y, w) strides=1,1 dilations=1,1 pads_begin=1,1 pads_end=1,1;",
            "y = GroupConvolution(y, w) strides=2,2 dilations=1,1 pads_begin=4,1 pads_end=1,2;"));
    result(s);
}

static void binary_convolution(Script *s) {
    const Sliding w = random_sliding(s, between(s, 1, 3), 3, 6);
    const int inputs = channels(s, 140);
    const Shape filters = followed_by(SHAPE(channels(s, 80), inputs), w.kernel, w.rank);
    const Shape limits =
        followed_by(SHAPE(1, sometimes(s) ? 1 : inputs), (int64_t[]){1, 1, 1}, w.rank);
    image(s, "x", inputs, &w);
    if (!sometimes(s))
        say(s,
            "t = Const f32%s random; low = Const f32%s random -1 0.2; high = Const f32[] 1;"
            "x = FakeQuantize(x, t, t, low, high) levels=2;",
            shape_text(&limits).text, shape_text(&limits).text);
    say(s, "w = Const u1%s random 0 1; y = BinaryConvolution(x, w) pad_value=%s",
        shape_text(&filters).text, ONE_OF(s, "0", "1", "-1", "0.5"));
    say_sliding(s, &w);
    epilogue(s, 1, true);
    result(s);
}

static void deconvolution(Script *s) {
    const int rank = between(s, 1, 3);
    Sliding w = random_sliding(s, rank, rank == 3 ? 2 : 4, 8 / rank);
    const int groups = sometimes(s) ? 2 : 1;
    const int inputs = channels(s, 24);
    image(s, "y", groups * inputs, &w);
    const int outputs = channels(s, 40);
    grouped(s, "GroupConvolutionBackpropData", SHAPE(groups, inputs, outputs), &w);
    epilogue(s, 1, true);
    result(s);
}

// Mostly over padding.
static void dilated(Script *s) {
    Sliding w = random_sliding(s, between(s, 1, 2), 3, 9);
    for (int axis = 0; axis < w.rank; axis++) {
        w.kernel[axis] = 3;
        w.before[axis] = w.after[axis] = w.dilation[axis] = between(s, 3, 12);
    }
    const int inputs = 63 + channels(s, 20);
    image(s, "y", inputs, &w);
    grouped(s, "GroupConvolution", SHAPE(1, 15 + channels(s, 70), inputs), &w);
    epilogue(s, 1, true);
    result(s);
}

static void small_groups(Script *s) {
    Sliding w = random_sliding(s, between(s, 1, 2), 3, 20);
    const int last = w.rank - 1;
    w.kernel[last] = 3;
    w.dilation[last] = 1;
    w.stride[last] = between(s, 1, 2);
    w.size[last] += 2;
    const int size = 2 << between(s, 0, 3), groups = between(s, 2, 20);
    image(s, "y", groups * size, &w);
    grouped(s, "GroupConvolution", SHAPE(groups, size, size), &w);
    epilogue(s, 1, true);
    result(s);
}

// In groups, or over a volume.
static void general_winograd(Script *s) {
    Sliding w = random_sliding(s, between(s, 2, 3), 3, 2);
    for (int axis = w.rank - 2; axis < w.rank; axis++) {
        w.kernel[axis] = 3;
        w.stride[axis] = w.dilation[axis] = 1;
        w.size[axis] = between(s, 7, 12);
    }
    const int inputs = 16 * between(s, 1, 3);
    const int groups = between(s, 1, 2);
    image(s, "y", groups * inputs, &w);
    const int outputs = sometimes(s) ? channels(s, 70) : inputs;
    grouped(s, "GroupConvolution", SHAPE(groups, outputs, inputs), &w);
    epilogue(s, 1, true);
    result(s);
}

static void winograd(Script *s) {
    Sliding w = random_sliding(s, 2, 3, 1);
    for (int axis = 0; axis < 2; axis++) {
        w.kernel[axis] = 3;
        w.stride[axis] = w.dilation[axis] = 1;
        w.size[axis] = between(s, 0, 1) ? between(s, 6, 10) : between(s, 10, 22);
    }
    const int inputs = 12 + channels(s, 70);
    image(s, "y", inputs, &w);
    const int outputs = 12 + channels(s, 64);
    grouped(s, "GroupConvolution", SHAPE(1, outputs, inputs), &w);
    epilogue(s, 1, true);
    result(s);
}

// Three taps along one axis, and one along any other but the depth.
static void line_winograd(Script *s) {
    Sliding w = random_sliding(s, between(s, 1, 3), 1, 5);
    const int axis = w.rank - 1 - (w.rank > 1 && between(s, 0, 1));
    w.kernel[axis] = 3;
    w.stride[axis] = w.dilation[axis] = 1;
    w.size[axis] = w.rank == 1 ? between(s, 100, 500) : between(s, 15, 50);
    w.before[axis] = between(s, 0, 2);
    w.after[axis] = between(s, 0, 2);
    w.kernel[0] = w.rank == 3 ? between(s, 1, 2) : w.kernel[0];
    w.size[0] += w.rank == 3 ? w.dilation[0] : 0;
    const int inputs = w.rank == 3 ? 48 : 40 + channels(s, 60);
    image(s, "y", inputs, &w);
    grouped(s, "GroupConvolution", SHAPE(1, 30 + channels(s, 70), inputs), &w);
    epilogue(s, 1, true);
    result(s);
}

static void depthwise(Script *s) {
    const Sliding w = random_sliding(s, sometimes(s) ? 1 : 2, 7, 18);
    const Sliding pointwise = {w.rank, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    const int planes = 1 + channels(s, 140);
    if (between(s, 0, 1)) {
        const int narrow = channels(s, 24);
        image(s, "y", narrow, &w);
        grouped(s, "GroupConvolution", SHAPE(1, planes, narrow), &pointwise);
        epilogue(s, 1, false);
    } else {
        image(s, "y", planes, &w);
    }
    grouped(s, "GroupConvolution", SHAPE(planes, 1, 1), &w);
    if (between(s, 0, 1)) {
        epilogue(s, 1, false);
        const int outputs = channels(s, 80);
        grouped(s, "GroupConvolution", SHAPE(1, outputs, planes), &pointwise);
    }
    epilogue(s, 1, true);
    result(s);
}

// Deep and wide enough for both 1x1 layers to be crossed, at times in two blocks.
static void wide_separable(Script *s) {
    Sliding w = {2,
                 .kernel = {3, 3},
                 .stride = {1, 1},
                 .dilation = {1, 1},
                 .before = {1, 1},
                 .after = {1, 1},
                 .size = {between(s, 3, 7), between(s, 4, 9)}};
    w.stride[0] = w.stride[1] = sometimes(s) ? 2 : 1;
    const Sliding pointwise = {2, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    const int narrow = 60 + channels(s, 40);
    const int planes = between(s, 0, 9) ? 130 + channels(s, 100) : 790;
    image(s, "y", narrow, &w);
    grouped(s, "GroupConvolution", SHAPE(1, planes, narrow), &pointwise);
    epilogue(s, 1, false);
    grouped(s, "GroupConvolution", SHAPE(planes, 1, 1), &w);
    epilogue(s, 1, false);
    grouped(s, "GroupConvolution", SHAPE(1, 64 + narrow, planes), &pointwise);
    epilogue(s, 1, true);
    result(s);
}

// So wide that a task takes several bands.
static void banded_separable(Script *s) {
    Sliding w = random_sliding(s, 2, 5, 1);
    w.size[0] += between(s, 6, 14);
    w.size[1] += between(s, 300, 400);
    w.stride[1] = 3;
    const Sliding pointwise = {2, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    const int planes = 64 + channels(s, 10);
    image(s, "y", 2, &w);
    grouped(s, "GroupConvolution", SHAPE(1, planes, 2), &pointwise);
    grouped(s, "GroupConvolution", SHAPE(planes, 1, 1), &w);
    if (between(s, 0, 1))
        grouped(s, "GroupConvolution", SHAPE(1, 5, planes), &pointwise);
    result(s);
}

// Whole runs of a usual window, and few columns after it.
static void narrow_separable(Script *s) {
    const int size = 3 + 2 * between(s, 0, 2), stride = between(s, 1, 2);
    const Sliding w = {2,
                       .kernel = {size, size},
                       .stride = {stride, stride},
                       .dilation = {1, 1},
                       .before = {size / 2, between(s, 0, size / 2)},
                       .after = {size / 2, between(s, 0, size / 2)},
                       .size = {between(s, 1, 12), size + between(s, 0, 30)}};
    const Sliding pointwise = {2, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    const int planes = 5 + channels(s, 60);
    image(s, "y", planes, &w);
    grouped(s, "GroupConvolution", SHAPE(planes, 1, 1), &w);
    epilogue(s, 1, true);
    const int outputs = between(s, 1, 41);
    grouped(s, "GroupConvolution", SHAPE(1, outputs, planes), &pointwise);
    epilogue(s, 1, true);
    result(s);
}

static Shape matrix_shape(Script *s, const Shape *batch, int64_t rows, int64_t columns,
                          bool is_transposed) {
    Shape shape = SCALAR_SHAPE;
    for (int axis = between(s, 0, batch->rank); axis < batch->rank; axis++)
        shape.dims[shape.rank++] = sometimes(s) ? 1 : batch->dims[axis];
    return followed_by(shape,
                       is_transposed ? (int64_t[]){columns, rows} : (int64_t[]){rows, columns}, 2);
}

static void matmul(Script *s) {
    const Shape batch = random_shape(s, 2, 3);
    const bool is_deep = between(s, 0, 5) == 0;
    const int rows = is_deep        ? between(s, 1, 30)
                     : sometimes(s) ? between(s, 1, 300)
                                    : between(s, 1, 14);
    const int depth = is_deep ? between(s, 1000, 4200) : channels(s, 70);
    const int columns = channels(s, is_deep ? 70 : 200);
    const bool transpose_a = sometimes(s);
    const bool transpose_b = between(s, 0, 1);
    const Shape *batches = is_deep || rows > 14 ? &SCALAR_SHAPE : &batch;
    input(s, "a",
          between(s, 0, 7) ? matrix_shape(s, batches, rows, depth, transpose_a) : SHAPE(depth));
    weights(s, "b",
            between(s, 0, 7) ? matrix_shape(s, batches, depth, columns, transpose_b) : SHAPE(depth),
            depth);
    say(s, "y = MatMul(a, b) transpose_a=%d transpose_b=%d;", transpose_a, transpose_b);
    epilogue(s, -1, true);
    result(s);
}

typedef struct {
    const char *type, *scale_type;
    int depth, groups;
    bool is_transposed;
    int zero_points; // none, one, or one for each scale
} Compression;

static Compression random_compression(Script *s) {
    Compression c = {ONE_OF(s, "u8", "i8", "u4", "u4", "i4", "nf4", "u2", "f16", "bf16", "f32"),
                     ONE_OF(s, "f16", "f16", "f32", "bf16"), .is_transposed = !sometimes(s)};
    c.groups = sometimes(s) ? 1 : between(s, 2, 5);
    c.depth = c.groups == 1 ? channels(s, 200) : c.groups * 8 * between(s, 1, 9);
    if (between(s, 0, 9) == 0) { // more than the GEMM takes at once
        c.groups = 43;
        c.depth = 43 * 104;
    }
    c.zero_points = c.type[0] == 'n' ? 0 : between(s, 0, 2);
    return c;
}

// As NNCF writes them. The result is `w`.
static void compressed_weights(Script *s, const Compression *c, int columns) {
    const int group = c->depth / c->groups;
    const Shape matrix = c->is_transposed ? SHAPE(columns, c->depth) : SHAPE(c->depth, columns);
    const double bound = between(s, 50, 100) * 0.01 / sqrt(c->depth);
    if (c->type[0] == 'f' || c->type[0] == 'b') {
        say(s, "w = Const %s%s random %g %g;", c->type, shape_text(&matrix).text, -bound, bound);
    } else {
        const Shape codes =
            c->is_transposed ? SHAPE(columns, c->groups, group) : SHAPE(c->groups, group, columns);
        Shape shared = codes;
        shared.dims[1 + c->is_transposed] = 1;
        const int high = c->type[0] == 'n' ? 1 : (1 << (c->type[1] - '0' - (c->type[0] == 'i')));
        const int low = c->type[0] == 'u' ? 0 : -high;
        say(s, "w = Const %s%s random %d %d; w = Convert(w) destination_type=%s;", c->type,
            shape_text(&codes).text, low, high, c->scale_type);
        if (c->zero_points)
            say(s,
                "z = Const %s%s random %d %d; z = Convert(z) destination_type=%s;"
                "w = Subtract(w, z);",
                c->type, c->zero_points == 1 ? "[]" : shape_text(&shared).text, low, high,
                c->scale_type);
        say(s, "k = Const %s%s random %g %g; w = Multiply(w, k);", c->scale_type,
            shape_text(&shared).text, -bound / high, bound / high);
        say(s, "to = Const i32[2] %d -1; w = Reshape(w, to) special_zero=0;", (int)matrix.dims[0]);
    }
    say(s, "w = Convert(w) destination_type=f32;");
}

static void linear_layer(Script *s, const Compression *c, int columns) {
    compressed_weights(s, c, columns);
    say(s, "y = MatMul(x, w) transpose_b=%d;", c->is_transposed);
}

// Alone, tied to a table, beside others with the same input, or gated.
static void linear(Script *s) {
    const Compression c = random_compression(s);
    const int columns = 32 + channels(s, c.depth > 1000 ? 40 : 170);
    const int rows = sometimes(s) && c.depth < 1000 ? between(s, 13, 150) : between(s, 1, 14);
    input(s, "x", sometimes(s) ? SHAPE(c.depth) : SHAPE(between(s, 1, 2), rows, c.depth));
    if (!sometimes(s)) // state puts floats into strips
        say(s, "one = Const f32[1] 1; old = ReadValue-6() variable_id=v variable_type=f32 "
               "variable_shape=1; Assign-6(one) variable_id=v;");
    linear_layer(s, &c, columns);
    const int form = between(s, 0, 3);
    if (form == 0)
        say(s, "picks = Parameter i32[2,3]; axis = Const i32[] 0;"
               "rows = Gather-8(w, picks, axis); Result(rows);");
    if (form == 1) {
        epilogue(s, -1, false);
        say(s, "gate = Identity(y);");
        linear_layer(s, &c, columns);
        say(s, "y = Multiply(y, gate);");
    }
    for (int i = form == 2 ? between(s, 1, 2) : 0; i > 0; i--) {
        say(s, "bias = Const f32[%d] random; y = Add(y, bias); Result(y);",
            (int)shape_of(s, "y").dims[shape_of(s, "y").rank - 1]);
        linear_layer(s, &c, 32 + channels(s, 50));
    }
    if (form != 2)
        epilogue(s, -1, true);
    result(s);
}

static void attention(Script *s) {
    const int heads = between(s, 1, 3);
    const bool is_long = between(s, 0, 7) == 0;
    const int queries = is_long        ? between(s, 96, 140)
                        : sometimes(s) ? between(s, 1, 3)
                                       : channels(s, 80);
    const int keys = sometimes(s) ? between(s, 120, 300) : channels(s, 40);
    const int depth = 32 * is_long + channels(s, queries <= 3 ? 80 : 24);
    const int value_depth = channels(s, queries <= 3 ? 80 : 24);
    const int shared = sometimes(s) ? 1 : heads;
    input(s, "q", SHAPE(2, heads, queries, depth));
    input(s, "k", SHAPE(2, shared, keys, depth));
    input(s, "v", SHAPE(1, shared, keys, value_depth));
    const int mask_rows = sometimes(s) ? 1 : queries;
    const int form = between(s, 0, 3);
    if (form == 0)
        input(s, "mask", SHAPE(2, 1, mask_rows, keys));
    else
        say(s, "mask = Parameter boolean[%d,%d];", mask_rows, keys);
    say(s, "y = ScaledDotProductAttention(q, k, v%s) causal=%d; Result(y)",
        form < 2 ? ", mask" : "", form == 2);
}

static void rotary(Script *s) {
    const int tokens = between(s, 1, 9);
    const int width = 2 * channels(s, 40);
    input(s, "x", SHAPE(2, between(s, 1, 3), tokens, width));
    input(s, "cos", SHAPE(2, 1, tokens, width));
    input(s, "sin", SHAPE(tokens, width));
    say(s, "y = RotaryEmbedding(x, cos, sin); Result(y)");
}

static void recurrent(Script *s) {
    const int cell = between(s, 0, 3); // RNN, GRU, GRU with a linear reset, LSTM
    const int gates = cell == 0 ? 1 : cell == 3 ? 4 : 3;
    const int items = sometimes(s) ? 27 : between(s, 1, 4);
    const int times = between(s, 1, 5);
    const int width = channels(s, 20);
    const int hidden = channels(s, 40);
    const char *direction = ONE_OF(s, "forward", "reverse", "bidirectional");
    const int directions = direction[0] == 'b' ? 2 : 1;
    input(s, "x", SHAPE(items, times, width));
    input(s, "h", SHAPE(items, directions, hidden));
    input(s, "c", SHAPE(items, directions, hidden));
    weights(s, "w", SHAPE(directions, gates * hidden, width), width);
    weights(s, "r", SHAPE(directions, gates * hidden, hidden), hidden);
    say(s, "b = Const f32[%d,%d] random; lengths = Const i32[%d] random 0 %d;", directions,
        (gates + (cell == 2)) * hidden, items, times);
    say(s, "y, h%s = %sSequence(x, h,%s lengths, w, r, b) hidden_size=%d direction=%s",
        cell == 3 ? ", c" : "",
        cell == 0   ? "RNN"
        : cell == 3 ? "LSTM"
                    : "GRU",
        cell == 3 ? " c," : "", hidden, direction);
    say(s, " linear_before_reset=%d clip=%s; Result(y); Result(h); Result(c)", cell == 2,
        ONE_OF(s, "0", "0.7"));
}

const LayerKind product_layers[] = {
    {"convolution", convolution, {"direct gemm", "narrow gemm", "pack"}},
    {"picture", picture, {"banded gemm", "gemm + depthwise"}},
    {"binary convolution", binary_convolution, {"to bits", "binary gemm"}},
    {"deconvolution", deconvolution, {"deconvolution gemm"}},
    {"winograd", winograd, {"winograd"}},
    {"general winograd", general_winograd, {"winograd"}},
    {"line winograd", line_winograd, {"line winograd"}},
    {"small groups", small_groups, {"grouped"}},
    {"dilated", dilated, {"clipped gemm"}},
    {"depthwise",
     depthwise,
     {"depthwise", "gemm + depthwise", "depthwise + gemm", "gemm + depthwise + gemm"}},
    {"wide separable", wide_separable, {"gemm + depthwise + gemm"}},
    {"banded separable", banded_separable, {"gemm + depthwise", "gemm + depthwise + gemm"}},
    {"narrow separable", narrow_separable, {"depthwise", "depthwise + gemm"}},
    {"matmul", matmul, {"gemm"}},
    {"linear", linear, {"stream", "gated stream", "gated gemm", "look-up"}},
    {"attention", attention, {"attention", "attention by rows", "attention mask"}},
    {"rotary", rotary, {"rotary"}},
    {"recurrent", recurrent, {"recurrent gemm"}},
    {0},
};
