// The random layers in which nothing turns on rounding: integers, comparisons and ranking.
#include "tests/kernels/layer_parts.h"
#include "tests/kernels/layers.h"

// Unsigned ones wrap, and so reach the upper half of their range.
static void integers(Script *s, const char *name, Shape shape, const char *type) {
    wholes(s, name, shape, "i32");
    say(s, "%s = Convert(%s) destination_type=%s;", name, name, type);
}

static bool is_byte(const char *type) {
    return type[1] == '8';
}

static void exact_elementwise_layer(Script *s) {
    const Shape shape = random_shape(s, between(s, 1, 3), sometimes(s) ? 2000 : 70);
    const char *type = ONE_OF(s, "f32", "f32", "i32", "i64", "i8", "u8");
    integers(s, "y", shape, type);
    for (int links = between(s, 1, 3); links > 0; links--) {
        integers(s, "x", broadcastable(s, shape), type);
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

static void integer_layer(Script *s) {
    const Shape shape = random_shape(s, 3, sometimes(s) ? 2000 : 70);
    const char *type = ONE_OF(s, "i32", "i64", "i8", "u8");
    integers(s, "y", shape, type);
    integers(s, "x", broadcastable(s, shape), type);
    // The last factors reach the lowest integer, and wrap.
    say(s, "k = Const %s[] %s; y = Multiply(y, k); axis = Const i32[1] %d;", type,
        is_byte(type) ? ONE_OF(s, "1", "2", "7")
                      : ONE_OF(s, "1", "1021", type[1] == '3' ? "33554432" : "144115188075855872"),
        between(s, 0, 2));
    say(s, "y = %s; Result(y);",
        ONE_OF(s, "Divide(y, x) m_pythondiv=true", "Divide(y, x) m_pythondiv=false", "Divide(x, y)",
               "Mod(y, x)", "FloorMod(y, x)", "BitwiseAnd(y, x)", "BitwiseOr(y, x)",
               "BitwiseXor(y, x)", "Abs(y)", "Negative(y)", "Relu(y)", "Clamp(y) min=-5 max=1e30",
               "Clamp(y) min=-300 max=200", "BitwiseNot(y)"));
    say(s, "y = %s(y, axis); Result(y)", ONE_OF(s, "ReduceSum", "ReduceMax", "ReduceMin"));
}

// Doubling and halving have weights that leave nothing to rounding.
static void byte_picture_layer(Script *s) {
    const int height = 2 * between(s, 1, 4), width = 2 * channels(s, 300);
    const char *type = ONE_OF(s, "u8", "u8", "f32");
    wholes(s, "y", SHAPE(between(s, 1, 2), height * 3 / 2, width, 1), "f32");
    say(s, "k = Const f32[] 64; y = Add(y, k); y = Add(y, y); y = Convert(y) destination_type=%s;",
        type);
    say(s, "y = %s(y);", ONE_OF(s, "NV12toRGB", "NV12toBGR", "I420toRGB", "I420toBGR"));
    say(s, "%s", ONE_OF(s, "Result(y);", "")); // which decides its layout
    if (sometimes(s)) {
        say(s, "back = Const i32[1] -1; end = Const i32[1] -9999; across = Const i32[1] 2;");
        say(s, "y = Slice(y, back, end, back, across);");
    }
    const bool is_nearest = between(s, 0, 1);
    say(s, "sizes = Const i32[2] %d %d; axes = Const i32[2] 1 2;", 2 * height,
        is_nearest ? between(s, 1, 50) : width / 2);
    say(s, "y = Interpolate-11(y, sizes, axes) shape_calculation_mode=sizes mode=%s; Result(y)",
        is_nearest ? "nearest" : "linear");
}

static void conversion_layer(Script *s) {
    static const char *const TYPES[] = {"f32", "f16", "i64", "i32", "i8", "u8", "boolean"};
    wholes(s, "y", random_shape(s, 3, sometimes(s) ? 2000 : 70), "f32");
    say(s, "k = Const f32[] %s; y = Multiply(y, k);", ONE_OF(s, "0.375", "65", "1073741824"));
    for (int i = 0; i < 3; i++)
        say(s, "y = Convert(y) destination_type=%s; Result(y);", one_of(s, TYPES, COUNT_OF(TYPES)));
    say(s, "y = Convert(y) destination_type=f32; Result(y)");
}

// There are many ties, and sometimes mostly NaN, infinities, or integers that are no floats.
static void top_k_layer(Script *s) {
    Shape shape = random_shape(s, 3, sometimes(s) ? 1500 : 200);
    const int axis = between(s, 0, 2);
    shape.dims[(axis + 1) % 3] += sometimes(s) ? 0 : 16;
    shape.dims[axis] += sometimes(s) && shape_count(&shape) < 400 ? 300 : 0;
    const char *type = ONE_OF(s, "f32", "f32", "f32", "i32", "i64", "i64", "i8", "u8");
    integers(s, "y", shape, type);
    if (type[0] == 'f')
        say(s, "%s",
            ONE_OF(s, "", "", "y = Log(y);", "y = Relu(y); y = Log(y);",
                   "y = Sqrt(y); y = Negative(y);"));
    else if (!is_byte(type))
        say(s, "k = Const %s[] %s; y = Add(y, k);", type,
            ONE_OF(s, "0", "16777160", "-16777160",
                   type[1] == '3' ? "2147483600" : "-4611686018427387904"));
    say(s, "k = Const i32[] %s;", ONE_OF(s, "1", "1", "2", "8", "9", "70"));
    say(s, "y, at = TopK(y, k) axis=%d mode=%s", axis, ONE_OF(s, "min", "max"));
    say(s, " sort=%s", ONE_OF(s, "value", "value", "index"));
    say(s, " index_element_type=%s; Result(y); Result(at)", ONE_OF(s, "i32", "i64"));
}

// Around the magnitudes at which floats and doubles stop dividing exactly.
static void division_layer(Script *s) {
    const Shape shape = random_shape(s, 2, 200);
    const char *type = ONE_OF(s, "i32", "i64");
    for (const char *name = "x"; name; name = name[0] == 'x' ? "y" : NULL) {
        integers(s, name, shape, type);
        say(s, "k = Const %s[] %s; %s = Add(%s, k);", type,
            ONE_OF(s, "0", "0", "4194240", "-4194240", "4194304", "16777216", "-2147483584"), name,
            name);
    }
    say(s, "z = Divide(y, x) m_pythondiv=true; Result(z); z = Divide(y, x) m_pythondiv=false;");
    say(s, "Result(z); z = Mod(y, x); Result(z); z = FloorMod(y, x); Result(z)");
}

// The product is large enough that a test of its elements could be taken into it.
static void class_layer(Script *s) {
    wholes(s, "y", SHAPE(channels(s, 20), 2), "f32");
    say(s, "k = Const f32[] 32; y = Divide(y, k); y = Floor(y); x = Abs(y); x = Log(x);");
    say(s, "w = Const f32[2,40] random; x = MatMul(x, w);");
    say(s, "y = %s; Result(y)",
        ONE_OF(s, "IsFinite(x)", "IsNaN(x)", "IsInf(x)", "IsInf(x) detect_negative=false",
               "IsInf(x) detect_positive=false", "IsFinite(x); y = BitwiseNot(y)"));
}

// Too long to be worked out while planning.
static void range_layer(Script *s) {
    const char *type = ONE_OF(s, "f32", "i32", "i64");
    const int start = between(s, -99999, 99999), count = between(s, 66000, 70000);
    const double step = (between(s, 0, 1) ? 3 : -2) * (type[0] == 'f' ? 0.37 : 1);
    say(s, "first = Const %s[] %d; step = Const %s[] %g;", type, start, type, step);
    say(s, "end = Const %s[] %d;", type, start + (int)(count * step));
    // Adding a zero that comes from an input keeps it from being a constant.
    input(s, "x", SHAPE(1));
    say(s, "x = Abs(x); k = Const f32[] 0.5; x = Multiply(x, k); x = Floor(x);");
    say(s, "x = Convert(x) destination_type=%s; x = Squeeze(x); first = Add(first, x);", type);
    say(s, "y = Range-4(first, end, step) output_type=%s; Result(y)", type);
}

const LayerKind exact_layers[] = {
    {"exact elementwise", exact_elementwise_layer, {"elementwise", "convert"}},
    {"integer", integer_layer, {"elementwise", "integer reduce"}},
    {"byte picture", byte_picture_layer, {"color", "nearest", "resize"}},
    {"conversion", conversion_layer, {"convert"}},
    {"top k", top_k_layer, {"best", "ranking"}},
    {"division", division_layer, {"elementwise"}},
    {"class", class_layer, {"elementwise"}},
    {"range", range_layer, {"range"}},
    {0},
};
