#include "tests/kernels/layers.h"

#include "tests/support/checks.h"
#include "tests/support/literals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static Shape random_shape(Script *s, int rank, int most) {
    Shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = between(s, 1, 6);
    shape.dims[between(s, 0, rank - 1)] = channels(s, most);
    return shape;
}

// Stored as f32 or f16, or computed. Sums over `depth` of them stay near 1.
static void weights(Script *s, const char *name, Shape shape, int64_t depth) {
    const double bound = 1 / sqrt((double)depth);
    const int form = between(s, 0, 4);
    if (form == 0) {
        input(s, "raw", shape);
        say(s, "bound = Const f32[] %g; %s = Multiply(raw, bound);", bound, name);
    } else {
        say(s, "kept = Const %s%s random %g %g; %s = Convert(kept) destination_type=f32;",
            form > 2 ? "f16" : "f32", shape_text(&shape).text, -bound, bound, name);
    }
}

// Follows `y`, whose channels are along `axis`, with some of what can be fused.
static void epilogue(Script *s, int axis, bool may_add) {
    const Shape shape = shape_of(s, "y");
    Shape by_channel = shape;
    for (int i = 0; i < shape.rank; i++)
        by_channel.dims[i] = i == (axis < 0 ? axis + shape.rank : axis) ? shape.dims[i] : 1;
    say(s, "c = Const f32%s random; d = Const f32%s random;", shape_text(&by_channel).text,
        shape_text(&by_channel).text);
    say(s, "%s", ONE_OF(s, "", "y = Add(y, c);", "y = Multiply(y, c); y = Add(y, d);"));
    if (may_add && sometimes(s)) {
        input(s, "residual", sometimes(s) ? by_channel : shape);
        say(s, "y = Add(residual, y);");
    }
    say(s, "%s",
        ONE_OF(s, "", "y = Relu(y);", "y = Clamp(y) min=0 max=0.6;", "y = HSwish(y);",
               "y = Swish(y);", "y = Gelu(y);", "y = PRelu(y, d);"));
}

// Sometimes as part of a Concat, so that the output has gaps.
static void result(Script *s) {
    Shape shape = shape_of(s, "y");
    if (shape.rank && sometimes(s)) {
        const int axis = between(s, 0, shape.rank - 1);
        shape.dims[axis] = between(s, 1, 3);
        input(s, "beside", shape);
        say(s, "y = Concat(beside, y) axis=%d;", axis);
    }
    say(s, "Result(y)");
}

typedef struct {
    int rank;
    int64_t size[3], kernel[3], stride[3], dilation[3], before[3], after[3];
} Sliding;

static Sliding random_sliding(Script *s, int rank, int widest, int spare) {
    Sliding w = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        w.kernel[axis] = between(s, 1, widest);
        w.stride[axis] = sometimes(s) ? between(s, 2, 3) : 1;
        w.dilation[axis] = between(s, 0, 5) ? 1 : 2;
        w.before[axis] = between(s, 0, (int)w.kernel[axis] - 1);
        w.after[axis] = between(s, 0, (int)w.kernel[axis] - 1);
        w.size[axis] = (w.kernel[axis] - 1) * w.dilation[axis] + between(s, 1, spare);
    }
    return w;
}

static void say_sliding(Script *s, const Sliding *w) {
    say_list(s, " strides=", w->stride, w->rank);
    say_list(s, " dilations=", w->dilation, w->rank);
    say_list(s, " pads_begin=", w->before, w->rank);
    say_list(s, " pads_end=", w->after, w->rank);
    say(s, ";");
}

static Shape followed_by(Shape shape, const int64_t *dims, int count) {
    for (int i = 0; i < count; i++)
        shape.dims[shape.rank++] = dims[i];
    return shape;
}

static void image(Script *s, const char *name, int planes, const Sliding *w) {
    const int batch = sometimes(s) ? 2 : 1;
    input(s, name, followed_by(SHAPE(batch, planes), w->size, w->rank));
}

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
    const int queries = sometimes(s) ? between(s, 1, 3) : channels(s, 80);
    const int keys = sometimes(s) ? between(s, 120, 300) : channels(s, 40);
    const int depth = channels(s, queries <= 3 ? 80 : 24);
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

static void pool(Script *s) {
    const int rank = between(s, 1, 3);
    const Sliding w = random_sliding(s, rank, 3, 40 / rank / rank);
    image(s, "y", channels(s, 100), &w);
    say(s, "y = %s",
        ONE_OF(s, "MaxPool-14(y)", "AvgPool-16(y) exclude-pad=true",
               "AvgPool-16(y) exclude-pad=false"));
    say(s, " rounding_type=%s", ONE_OF(s, "floor", "ceil_torch"));
    say_list(s, " kernel=", w.kernel, rank);
    say_sliding(s, &w);
    result(s);
}

static void resize(Script *s) {
    const Sliding w = random_sliding(s, 2, 3, 12);
    image(s, "y", channels(s, 40), &w);
    const int height = between(s, 1, 30);
    say(s, "sizes = Const i32[2] %d %d; axes = Const i32[2] 2 3;", height, between(s, 1, 30));
    say(s, "y = Interpolate-11(y, sizes, axes) shape_calculation_mode=sizes mode=%s;",
        ONE_OF(s, "nearest", "linear_onnx", "cubic"));
    result(s);
}

static Shape broadcastable(Script *s, Shape shape) {
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = sometimes(s) ? 1 : shape.dims[axis];
    return shape;
}

static void elementwise(Script *s) {
    const Shape shape = random_shape(s, between(s, 1, 4), sometimes(s) ? 2000 : 70);
    input(s, "y", shape);
    for (int links = between(s, 1, 7); links > 0; links--) {
        input(s, "x", broadcastable(s, shape));
        say(s, "y = %s;",
            ONE_OF(s, "Add(x, y)", "Subtract(x, y)", "Subtract(y, x)", "Multiply(y, x)",
                   "Maximum(y, x)", "Minimum(x, y)", "SquaredDifference(x, y); y = Tanh(y)",
                   "Sigmoid(y)", "Mish(y)", "Abs(y)", "Elu(y) alpha=0.5", "HSigmoid(y)",
                   "Negative(y)", "Exp(x); y = Divide(x, y)", "Erf(y)", "SoftPlus(y)",
                   "SoftSign(y)", "Tanh(y); y = Sin(y)", "Cos(x); y = Add(y, x)",
                   "Sigmoid(y); y = Exp(y); y = Log(y)",
                   "Tanh(y); k = Const f32[] 3; y = Power(y, k)",
                   "Cos(y); y = Exp(y); k = Const f32[] -0.5; y = Power(y, k)",
                   "Cos(y); y = Exp(y); y = Power(y, x)",
                   "Tanh(y); k = Const f32[] 0.7; y = Selu(y, k, k)",
                   "Tanh(y); k = Const f32[] 0.7; y = HardSigmoid(y, k, k)"));
    }
    result(s);
}

// A parameter of whole numbers from -64 to 63, so that nothing turns on rounding.
static void wholes(Script *s, const char *name, Shape shape, const char *type) {
    input(s, "unit", shape);
    say(s, "k = Const f32[] 64; unit = Multiply(unit, k); unit = Floor(unit);");
    say(s, "%s = Convert(unit) destination_type=%s;", name, type);
}

static void exact_elementwise(Script *s) {
    const Shape shape = random_shape(s, between(s, 1, 3), sometimes(s) ? 2000 : 70);
    const char *type = ONE_OF(s, "f32", "i32", "i64");
    wholes(s, "y", shape, type);
    for (int links = between(s, 1, 3); links > 0; links--) {
        wholes(s, "x", broadcastable(s, shape), type);
        if (sometimes(s)) {
            say(s, "y = %s;",
                ONE_OF(s, "Add(x, y)", "Subtract(x, y)", "Multiply(y, x)", "Maximum(y, x)",
                       "Minimum(x, y)"));
        } else if (type[0] == 'f' && sometimes(s)) {
            say(s, "k = Const f32[] %s; y = %s;", ONE_OF(s, "0.25", "-2.5"),
                ONE_OF(s, "Mod(y, k)", "FloorMod(y, k)", "Multiply(y, k); y = Round(y)", "Sign(y)",
                       "Multiply(y, k); y = Round(y) mode=half_away_from_zero",
                       "Multiply(y, k); y = Ceiling(y)"));
        } else {
            say(s, "c = %s(y, x);",
                ONE_OF(s, "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"));
            wholes(s, "b", broadcastable(s, shape), "boolean");
            say(s, "%s",
                ONE_OF(s, "", "c = LogicalNot(c);", "c = LogicalAnd(b, c);", "c = LogicalOr(c, b);",
                       "c = LogicalXor(c, b); Result(c);"));
            say(s, "y = %s;",
                ONE_OF(s, "Select(c, x, y)", "Select(c, y, x)", "Select(b, x, y); Result(c)"));
        }
    }
    say(s, "Result(y)");
}

static void conversion(Script *s) {
    static const char *const TYPES[] = {"f32", "f16", "i64", "i32", "i8", "u8", "boolean"};
    wholes(s, "y", random_shape(s, 3, sometimes(s) ? 2000 : 70), "f32");
    say(s, "k = Const f32[] %s; y = Multiply(y, k);", ONE_OF(s, "0.375", "65", "1073741824"));
    for (int i = 0; i < 3; i++)
        say(s, "y = Convert(y) destination_type=%s; Result(y);", one_of(s, TYPES, COUNT_OF(TYPES)));
    say(s, "y = Convert(y) destination_type=f32; Result(y)");
}

static void arg_max(Script *s) {
    Shape shape = random_shape(s, 3, 400);
    const int axis = between(s, 0, 2);
    shape.dims[(axis + 1) % 3] += 16;
    wholes(s, "y", shape, "f32");
    say(s, "k = Const i32[] 1; y, at = TopK(y, k) axis=%d sort=value mode=%s", axis,
        ONE_OF(s, "min", "max"));
    say(s, " index_element_type=%s; Result(y); Result(at)", ONE_OF(s, "i32", "i64"));
}

// Large enough to be shared out.
static void sliced(Script *s) {
    const int rows = between(s, 90, 130), columns = between(s, 190, 230);
    wholes(s, "y", SHAPE(between(s, 1, 2), rows, columns), "f32");
    say(s,
        "last = Const i32[1] 2; at = Convert(y) destination_type=i64; k = Const i32[] 5; %s; "
        "Result(y)",
        ONE_OF(
            s, "y = Atan(y)", "y = CumSum(y, last) reverse=true", "y = ReduceSum(at, last)",
            "y, at = TopK(y, k) axis=2 sort=value mode=max; Result(at)",
            "y = GatherElements(y, at) axis=2", "seven = Const i64[1] 7; y = FloorMod(at, seven)",
            "y = ScatterElementsUpdate(y, at, y, last) reduction=sum",
            "on = Const f32[] 2; off = Const f32[] 1; y = OneHot(at, k, on, off) axis=-1",
            "one = Const i32[1] -1; at = Unsqueeze(at, one); table = Const i32[70,2] random 0 99;"
            "y = GatherND(table, at)",
            "k = Const f32[] 0.001; y = Multiply(y, k); y = RDFT(y, last)"));
}

static void sampling(Script *s) {
    const int items = between(s, 1, 2), height = between(s, 1, 20);
    input(s, "y", SHAPE(items, channels(s, 80), height, between(s, 1, 20)));
    if (sometimes(s)) {
        say(s, "grid = Const f32[%d,%d,17,2] random -1.3 1.3;", items, between(s, 1, 20));
        say(s, "y = GridSample(y, grid) mode=%s", ONE_OF(s, "bilinear", "bicubic", "nearest"));
        say(s, " padding_mode=%s;", ONE_OF(s, "zeros", "border", "reflection"));
    } else {
        say(s, "boxes = Const f32[5,4] random -3 30; at = Const i32[5] random 0 %d;", items - 1);
        say(s, "y = ROIAlign-9(y, boxes, at) mode=avg spatial_scale=0.75 pooled_w=2 pooled_h=%d",
            between(s, 1, 3));
        say(s, " sampling_ratio=%s;", ONE_OF(s, "0", "2", "9"));
    }
    result(s);
}

static void composite(Script *s) {
    const int height = between(s, 1, 20);
    input(s, "y", SHAPE(between(s, 1, 2), 18, height, channels(s, 40)));
    say(s, "axis = Const i32[1] %d; sizes = Const i32[2] 3 7; y = %s;", height % 3 + 1,
        ONE_OF(s, "NormalizeL2(y, axis) eps=0.3 eps_mode=max",
               "NormalizeL2(y, axis) eps=0.01 eps_mode=add", "GRN(y) bias=0.5",
               "LRN(y, axis) alpha=2 beta=0.75 bias=1 size=5",
               "LRN(y, axis) alpha=0.5 beta=0.4 bias=2 size=3", "AdaptiveAvgPool(y, sizes)",
               "RegionYolo(y) coords=4 classes=3 do_softmax=false mask=0,1",
               "MVN(y, axis) eps=0.1 normalize_variance=true eps_mode=outside_sqrt",
               "ReduceL1(y, axis)", "ReduceL2(y, axis)",
               "Relu(y); y = Convert(y) destination_type=boolean; y = ReduceLogicalOr(y, axis); y "
               "= Convert(y) destination_type=f32"));
    result(s);
}

static void einsum(Script *s) {
    static const char *const TERMS[][3] = {{"bik", "bjk", "bij"}, {"bik", "kj", "jbi"},
                                           {"kb", "bijk", "bij"}, {"bijk", "ik", "bij"},
                                           {"bi", "bj", "bij"},   {"ikb", "jbk", "ij"}};
    const char *const *terms = TERMS[between(s, 0, COUNT_OF(TERMS) - 1)];
    int extents['k' + 1] = {['b'] = between(s, 1, 3)};
    for (int label = 'i'; label <= 'k'; label++)
        extents[label] = 1 + channels(s, label == 'j' ? 80 : 20);
    for (int term = 0; term < 2; term++) {
        Shape shape = {0};
        for (const char *label = terms[term]; *label; label++)
            shape.dims[shape.rank++] = extents[(int)*label];
        weights(s, term ? "w" : "x", shape, term ? extents['k'] : 1);
    }
    say(s, "y = Einsum(x, w) equation=%s,%s->%s;", terms[0], terms[1], terms[2]);
    result(s);
}

// Shuffles between channels-last kernels, and Concats that are parts of others.
static void shuffle(Script *s) {
    const int height = 2 * between(s, 1, 9), planes = 12 * between(s, 1, 5);
    input(s, "y", SHAPE(between(s, 1, 2), planes, height, 2 * between(s, 1, 9)));
    say(s, "y = MaxPool-14(y) kernel=1,1 strides=1,1 pads_begin=0,0 pads_end=0,0; y = %s;",
        ONE_OF(s, "ShuffleChannels(y) group=2", "ShuffleChannels(y) group=3",
               "DepthToSpace(y) block_size=2 mode=depth_first",
               "DepthToSpace(y) block_size=2 mode=blocks_first",
               "SpaceToDepth(y) block_size=2 mode=depth_first",
               "Relu(y); by = Const i32[3] -3 1 20; axes = Const i32[3] 1 2 3; y = Roll(y, by, "
               "axes)"));
    const int axis = between(s, 0, 3);
    say(s, "a = Tanh(y); b = Sigmoid(a); y = Concat(a, b) axis=%d; Result(y);", axis);
    say(s, "c = Abs(b); y = Concat(%s) axis=%d;", ONE_OF(s, "a, b, c", "y, c", "c, y", "b, a, c"),
        axis);
    result(s);
}

static void fake_quantize(Script *s) {
    const Shape shape = random_shape(s, 3, 70);
    input(s, "y", shape);
    say(s, "low = Const f32[%d,1] random -0.9 0; high = Const f32[] 0.8; first = Const f32[] -3;",
        (int)shape.dims[1]);
    say(s, "last = Const f32[%d] random;", (int)shape.dims[2]);
    say(s, "y = FakeQuantize(y, %s, first, last) levels=%s;",
        sometimes(s) ? "high, low" : "low, high", ONE_OF(s, "2", "15", "256"));
    result(s);
}

static void reduction(Script *s) {
    const Shape shape = random_shape(s, between(s, 1, 4), sometimes(s) ? 3000 : 300);
    input(s, "y", shape);
    const int first = between(s, 0, shape.rank - 1);
    const int second = between(s, 0, shape.rank - 1);
    if (first == second)
        say(s, "axes = Const i32[1] %d;", first);
    else
        say(s, "axes = Const i32[2] %d %d;", first, second);
    say(s, "y = %s",
        ONE_OF(s, "ReduceMean(y, axes)", "ReduceMax(y, axes)", "ReduceMin(y, axes)", "Softmax(y)",
               "LogSoftmax(y)",
               "MVN(y, axes) eps=0.01 normalize_variance=true eps_mode=inside_sqrt"));
    say(s, " axis=%d keep_dims=%d;", first, between(s, 0, 1));
    result(s);
}

static void normalization(Script *s) {
    const int groups = between(s, 1, 5);
    const int planes = groups * channels(s, 16);
    const int size = between(s, 1, 50);
    const bool is_group = between(s, 0, 1);
    input(s, "y", is_group ? SHAPE(2, planes, size, size) : SHAPE(size, planes));
    say(s, "gamma = Const f32[%d] random; beta = Const f32[%d] random;", planes, planes);
    say(s, "y = %s num_groups=%d epsilon=0.01;",
        is_group ? "GroupNormalization(y, gamma, beta)"
                 : ONE_OF(s, "LayerNorm(y, gamma, beta)", "RMSNorm(y, gamma)"),
        groups);
    result(s);
}

static void movement(Script *s) {
    input(s, "y", random_shape(s, 3, sometimes(s) ? 3000 : 70));
    for (int moves = between(s, 1, 4); moves > 0; moves--) {
        say(s, "axis = Const i32[1] %d;", between(s, 0, 2));
        say(s, "%s",
            ONE_OF(s, "at = Const i32[3] 0 -1 1; y = Reshape(y, at) special_zero=true;",
                   "at = Const i32[3] 2 0 1; y = Transpose(y, at);",
                   "at = Const i32[3] 1 2 2; y = Tile(y, at);",
                   "at = Const i32[1] -1; to = Const i32[1] -9999; by = Const i32[1] -2; y = "
                   "Slice(y, at, to, by, axis);",
                   "at = Const i32[3] 0 -1 0; y = Gather(y, at, axis);",
                   "at = Const i32[3] 1 0 2; to = Const i32[3] 0 1 1; y = Pad(y, at, to) "
                   "pad_mode=edge;",
                   "at = Const i32[3] 0 1 1; y = Pad(y, at, at) pad_mode=symmetric;"
                   "to = Const i32[3] 0 2 1; y = Pad(y, to, at) pad_mode=reflect;",
                   "at = Const i32[3] -1 0 3; to = Const i32[3] 2 1 -1; value = Const f32[] 7; y = "
                   "Pad(y, at, to, value) pad_mode=constant;"));
    }
    result(s);
}

const LayerKind LAYER_KINDS[] = {
    {"convolution", convolution, {"direct gemm", "narrow gemm", "pack"}},
    {"binary convolution", binary_convolution, {"to bits", "binary gemm"}},
    {"deconvolution", deconvolution, {"deconvolution gemm"}},
    {"winograd", winograd, {"winograd"}},
    {"depthwise",
     depthwise,
     {"depthwise", "gemm + depthwise", "depthwise + gemm", "gemm + depthwise + gemm"}},
    {"matmul", matmul, {"gemm"}},
    {"linear", linear, {"stream", "gated stream", "gated gemm", "look-up"}},
    {"attention", attention, {"attention", "attention by rows", "attention mask"}},
    {"rotary", rotary, {"rotary"}},
    {"recurrent", recurrent, {"recurrent gemm"}},
    {"pool", pool, {"pool"}},
    {"resize", resize, {"resize"}},
    {"elementwise", elementwise, {"elementwise"}},
    {"exact elementwise", exact_elementwise, {"elementwise", "convert"}},
    {"conversion", conversion, {"convert"}},
    {"arg max", arg_max, {"best"}},
    {"sliced", sliced, {"sliced reference"}},
    {"sampling", sampling, {"sample", "regions"}},
    {"composite", composite, {"elementwise", "reduce", "resize"}},
    {"einsum", einsum, {"gemm"}},
    {"shuffle", shuffle, {"picking copy"}},
    {"fake quantize", fake_quantize, {"elementwise"}},
    {"reduction", reduction, {"reduce", "softmax", "normalize"}},
    {"normalization", normalization, {"normalize", "group statistics"}},
    {"movement", movement, {"copy", "transpose", "gather"}},
    {0},
};
