// The random layers whose kernels are not products.
#include "tests/kernels/layer_parts.h"
#include "tests/kernels/layers.h"

static void pool_layer(Script *s) {
    const int rank = between(s, 1, 3);
    Sliding w = random_sliding(s, rank, 3, 40 / rank / rank);
    for (int axis = between(s, 0, 3) ? rank : (int)max_i64(rank - 2, 0); axis < rank; axis++) {
        w.kernel[axis] += 4; // wide enough for two passes
        w.size[axis] += 4 * w.dilation[axis] + 3;
    }
    w.size[rank - 1] += sometimes(s) ? 64 : 0; // long enough to go plane by plane
    image(s, "y", channels(s, w.size[rank - 1] > 64 ? 20 : 100), &w);
    say(s, "y = %s",
        ONE_OF(s, "MaxPool-14(y)", "AvgPool-16(y) exclude-pad=true",
               "AvgPool-16(y) exclude-pad=false"));
    say(s, " rounding_type=%s", ONE_OF(s, "floor", "ceil_torch"));
    say_list(s, " kernel=", w.kernel, rank);
    say_sliding(s, &w);
    result(s);
}

static void resize_layer(Script *s) {
    const Sliding w = random_sliding(s, 2, 3, 12);
    image(s, "y", channels(s, 40), &w);
    const int height = between(s, 1, 30);
    say(s, "sizes = Const i32[2] %d %d; axes = Const i32[2] 2 3;", height, between(s, 1, 30));
    say(s, "y = Interpolate-11(y, sizes, axes) shape_calculation_mode=sizes mode=%s;",
        ONE_OF(s, "nearest", "linear_onnx", "cubic"));
    result(s);
}

static void elementwise_layer(Script *s) {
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

static void fourier_layer(Script *s) {
    const char *op = ONE_OF(s, "DFT", "IDFT", "RDFT", "IRDFT");
    Shape shape = SHAPE(between(s, 2, 5), between(s, 2, 20), between(s, 2, 64), 2);
    shape.rank -= op[0] == 'R';
    input(s, "y", shape);
    say(s, "k = Const f32[] 0.0625; y = Multiply(y, k);");
    const int count = between(s, 1, 2), axis = between(s, 0, 2);
    const int64_t axes[] = {axis, (axis + between(s, 1, 2)) % 3};
    const int64_t sizes[] = {sometimes(s) ? between(s, 1, 64) : -1, sometimes(s) ? 400 : -1};
    say(s, "axes = Const i32[%d]", count);
    say_list(s, " ", axes, count);
    say(s, "; sizes = Const i32[%d]", count);
    say_list(s, " ", sizes, count);
    say(s, "; y = %s(y, axes, sizes);", op);
    result(s);
}

// Large enough to be shared out.
static void sliced_layer(Script *s) {
    const int rows = between(s, 90, 130), columns = between(s, 190, 230);
    wholes(s, "y", SHAPE(between(s, 1, 2), rows, columns), "f32");
    wholes(s, "flat", SHAPE(rows, columns), "i32");
    say(s, "prime = Const i32[1] 211;");
    say(s, "minus_one = Const i32[1] -1; table = Const i32[70,2] random 0 99;");
    say(s,
        "last = Const i32[1] 2; at = Convert(y) destination_type=i64; k = Const i32[] 5; %s; "
        "Result(y)",
        ONE_OF(s, "y = Atan(y)", "y = CumSum(at, last) reverse=true", "y = ReduceMean(at, last)",
               ("at = Convert(at) destination_type=i16;"
                "y, at = TopK(at, k) axis=2 sort=value mode=max; Result(at)"),
               "y = GatherElements(y, at) axis=1",
               "at = Abs(flat); y = EmbeddingBagPackedSum(table, at)",
               "y = GatherElements(y, at) axis=2", "two = Const i64[1] 2; y = Power(at, two)",
               "y = ScatterElementsUpdate(y, at, y, last) reduction=sum",
               "on = Const f32[] 2; off = Const f32[] 1; y = OneHot(at, k, on, off) axis=-1",
               "at = Unsqueeze(at, minus_one); y = GatherND(table, at)",
               "k = Const f32[] 0.001; y = Multiply(y, k); y = RDFT(y, last, prime)"));
}

static void sampling_layer(Script *s) {
    const int items = between(s, 1, 2), height = between(s, 1, 20);
    input(s, "y", SHAPE(items, channels(s, 80), height, between(s, 1, 20)));
    if (between(s, 0, 2)) {
        say(s, "grid = Const f32[%d,%d,17,2] random -1.3 1.3;", items, between(s, 1, 20));
        say(s, "y = GridSample(y, grid) mode=%s",
            ONE_OF(s, "bilinear", "bilinear", "bilinear", "bicubic", "nearest"));
        say(s, " align_corners=%d", between(s, 0, 1));
        say(s, " padding_mode=%s;", ONE_OF(s, "zeros", "border", "reflection"));
    } else if (sometimes(s)) {
        say(s, "boxes = Const f32[5,4] random -3 30; at = Const i32[5,1] random 0 %d;", items - 1);
        say(s, "at = Convert(at) destination_type=f32; boxes = Concat(at, boxes) axis=1;");
        say(s, "y = ROIPooling(y, boxes) spatial_scale=0.75 pooled_w=3 pooled_h=%d;",
            between(s, 1, 3));
    } else {
        say(s, "boxes = Const f32[5,4] random -3 30; at = Const i32[5] random 0 %d;", items - 1);
        say(s, "y = ROIAlign-9(y, boxes, at) mode=avg spatial_scale=0.75 pooled_w=2 pooled_h=%d",
            between(s, 1, 3));
        say(s, " sampling_ratio=%s;", ONE_OF(s, "0", "2", "9"));
    }
    result(s);
}

static void deformable_layer(Script *s) {
    const Sliding w = random_sliding(s, 2, 3, 20);
    const int groups = between(s, 1, 2), offset_groups = between(s, 1, 2);
    const int depth = 2 * channels(s, 12), taps = (int)(w.kernel[0] * w.kernel[1]);
    image(s, "x", groups * depth, &w);
    weights(s, "w", followed_by(SHAPE(groups * channels(s, 20), depth), w.kernel, 2), depth * taps);
    Shape fields = SHAPE(shape_of(s, "x").dims[0], offset_groups * taps, 0, 0);
    for (int i = 0; i < 2; i++)
        fields.dims[2 + i] =
            (w.size[i] + w.before[i] + w.after[i] - (w.kernel[i] - 1) * w.dilation[i] - 1) /
                w.stride[i] +
            1;
    input(s, "mask", fields);
    fields.dims[1] *= 2;
    say(s, "by = Const f32%s random -3 3;", shape_text(&fields).text);
    say(s, "y = DeformableConvolution-8(x, by, w%s) group=%d deformable_group=%d",
        ONE_OF(s, "", ", mask"), groups, offset_groups);
    say(s, " bilinear_interpolation_pad=%d", between(s, 0, 1));
    say_sliding(s, &w);
    result(s);
}

static void composite_layer(Script *s) {
    const int height = between(s, 1, 20);
    input(s, "y", SHAPE(between(s, 1, 2), 18, height, channels(s, 40)));
    say(s, "axis = Const i32[1] %d; sizes = Const i32[2] 3 7; y = %s;", height % 3 + 1,
        ONE_OF(s, "NormalizeL2(y, axis) eps=0.3 eps_mode=max",
               "NormalizeL2(y, axis) eps=0.01 eps_mode=add", "GRN(y) bias=0.5",
               "LRN(y, axis) alpha=2 beta=0.75 bias=1 size=5",
               "LRN(y, axis) alpha=0.5 beta=0.4 bias=2 size=3", "AdaptiveAvgPool(y, sizes)",
               "RegionYolo(y) coords=4 classes=3 do_softmax=false mask=0,1",
               "MVN(y, axis) eps=0.1 normalize_variance=false eps_mode=inside_sqrt",
               "MVN(y, axis) eps=0.1 normalize_variance=true eps_mode=outside_sqrt",
               "ReduceL1(y, axis)", "Cos(y); y = ReduceProd(y, axis)", "CumSum(y, axis)",
               "CumSum(y, axis) exclusive=true reverse=true", "ReduceL2(y, axis)",
               ("Relu(y); y = Convert(y) destination_type=boolean; y = ReduceLogicalOr(y, axis); y "
                "= Convert(y) destination_type=f32")));
    result(s);
}

static void einsum_layer(Script *s) {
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
static void shuffle_layer(Script *s) {
    const int height = 2 * between(s, 1, 9), planes = 12 * between(s, 1, 5);
    input(s, "y", SHAPE(between(s, 1, 2), planes, height, 2 * between(s, 1, 9)));
    say(s, "by = Const i32[3] -3 1 20; axes = Const i32[3] 1 2 3;");
    say(s, "y = MaxPool-14(y) kernel=1,1 strides=1,1 pads_begin=0,0 pads_end=0,0; y = %s;",
        ONE_OF(s, "ShuffleChannels(y) group=2", "ShuffleChannels(y) group=3",
               "DepthToSpace(y) block_size=2 mode=depth_first",
               "DepthToSpace(y) block_size=2 mode=blocks_first",
               "SpaceToDepth(y) block_size=2 mode=depth_first", "Roll(y, by, axes)"));
    const int axis = between(s, 0, 3);
    say(s, "a = Tanh(y); b = Sigmoid(a); y = Concat(a, b) axis=%d; Result(y);", axis);
    say(s, "c = Abs(b); y = Concat(%s) axis=%d;", ONE_OF(s, "a, b, c", "y, c", "c, y", "b, a, c"),
        axis);
    result(s);
}

static void fake_quantize_layer(Script *s) {
    const Shape shape = random_shape(s, 3, 70);
    input(s, "y", shape);
    say(s, "low = Const f32[%d,1] random -0.9 0; high = Const f32[] 0.8; first = Const f32[] -3;",
        (int)shape.dims[1]);
    say(s, "last = Const f32[%d] random;", (int)shape.dims[2]);
    say(s, "y = FakeQuantize(y, %s, first, last) levels=%s;",
        sometimes(s) ? "high, low" : "low, high", ONE_OF(s, "2", "15", "256"));
    result(s);
}

static void reduction_layer(Script *s) {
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

static void normalization_layer(Script *s) {
    const int groups = between(s, 1, 8);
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

// Over a long axis, which may lie anywhere.
static void long_norm_layer(Script *s) {
    const int length = between(s, 128, 400);
    input(s, "y", SHAPE(between(s, 1, 2), 15 + channels(s, 30), length));
    say(s, "gamma = Const f32[%d] random; last = Const i32[1] 2; y = %s epsilon=0.01;", length,
        ONE_OF(s, "LayerNorm(y, gamma, gamma)", "LayerNorm(y)",
               "MVN(y, last) eps=0.01 normalize_variance=true eps_mode=inside_sqrt"));
    result(s);
}

static void movement_layer(Script *s) {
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

const LayerKind row_layers[] = {
    {"pool", pool_layer, {"pool", "plane pool"}},
    {"resize", resize_layer, {"resize"}},
    {"elementwise", elementwise_layer, {"elementwise"}},
    {"fourier", fourier_layer, {"fourier"}},
    {"sliced", sliced_layer, {"sliced reference"}},
    {"sampling", sampling_layer, {"sample", "bilinear", "regions"}},
    {"deformable", deformable_layer, {"bilinear"}},
    {"composite", composite_layer, {"elementwise", "reduce", "resize", "running sum"}},
    {"einsum", einsum_layer, {"gemm"}},
    {"shuffle", shuffle_layer, {"picking copy"}},
    {"fake quantize", fake_quantize_layer, {"elementwise"}},
    {"reduction", reduction_layer, {"reduce", "softmax", "normalize"}},
    {"normalization", normalization_layer, {"normalize", "group statistics"}},
    {"long norm", long_norm_layer, {"normalize", "group statistics"}},
    {"movement", movement_layer, {"copy", "transpose", "gather"}},
    {0},
};
