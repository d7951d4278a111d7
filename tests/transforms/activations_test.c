#include "ops/op.h"
#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[?,16]; other = Parameter f32[?,16]; zero = Const f32[] 0;"
    "half = Const f32[] 0.5; one = Const f32[1] 1; three = Const f32[1,1] 3; six = Const f32[] 6;"
    "sixth = Const f32[] 0.1666667; root = Const f32[] 1.4142135; cubic = Const f32[] 0.044715;"
    "gain = Const f32[] 0.7978846";

static void bounds_become_clamps(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"y = Maximum(zero, x)", "Relu"},
        {"a = Relu(x); y = Minimum(six, a)", "Clamp"},
        {"a = Maximum(x, half); y = Minimum(a, three)", "Clamp"},
        {"a = Minimum(x, three); y = Maximum(a, half)", "Clamp"},
        {"a = Minimum(x, three); y = Maximum(a, zero)", "Clamp"},
        {"a = Maximum(x, six); y = Minimum(a, three)", NULL},
        {"a = Relu(x); y = Minimum(a, other)", NULL},
        {"k = Const f32[] nan; a = Relu(x); y = Minimum(a, k)", NULL},
        {"i = Parameter i64[4]; k = Const i64[] 2; a = Relu(i); y = Minimum(a, k)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void hsigmoid_and_hswish_fuse_in_every_spelling(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Add(x, three); b = Relu(a); c = Minimum(b, six); y = Multiply(sixth, c)", "HSigmoid"},
        {"a = Add(three, x); b = Maximum(a, zero); c = Minimum(b, six); y = Divide(c, six)",
         "HSigmoid"},
        {"k = Const f32[] -3; a = Subtract(x, k); c = Clamp(a) min=0 max=6; y = Divide(c, six)",
         "HSigmoid"},
        {"y = HardSigmoid(x, sixth, half)", "HSigmoid"},
        {"a = Add(x, three); c = Clamp(a) min=0 max=6; d = Multiply(c, x); y = Divide(d, six)",
         "HSwish"},
        {"a = Add(x, three); c = Clamp(a) min=0 max=6; d = Divide(c, six); y = Multiply(x, d)",
         "HSwish"},
        {"a = Add(x, three); c = Clamp(a) min=0 max=6; d = Multiply(x, sixth);"
         "y = Multiply(c, d)",
         "HSwish"},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void near_misses_of_hswish_stay(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Add(x, three); c = Clamp(a) min=0.00001 max=6; y = Divide(c, six)", NULL},
        {"a = Add(x, three); c = Clamp(a) min=0 max=5; y = Divide(c, six)", NULL},
        {"a = Add(x, three); c = Clamp(a) min=0 max=6; y = Divide(six, c)", NULL},
        {"a = Subtract(three, x); c = Clamp(a) min=0 max=6; y = Divide(c, six)", NULL},
        {"k = Const f32[] 3.0001; a = Add(x, k); c = Clamp(a) min=0 max=6; y = Divide(c, six)",
         NULL},
        {"k = Const f32[] 0.167; a = Add(x, three); c = Clamp(a) min=0 max=6;"
         "y = Multiply(c, k)",
         NULL},
        {"a = Add(x, three); c = Clamp(a) min=0 max=6; d = Multiply(other, c);"
         "y = Divide(d, six)",
         NULL},
        // The constant adds an axis.
        {"k = Const f32[1,1,1] 3; a = Add(x, k); c = Clamp(a) min=0 max=6; y = Divide(c, six)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void constants_rounded_to_f16_match(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"h = Const f16[] 0.1666667; k = Convert(h) destination_type=f32; a = Add(x, three);"
         "c = Clamp(a) min=0 max=6; y = Multiply(c, k)",
         "HSigmoid"},
        {"h = Parameter f16[16]; k = Const f16[] 1.4142135; l = Const f16[] 1;"
         "m = Const f16[] 0.5; d = Divide(h, k); e = Erf(d); g = Add(e, l); p = Multiply(h, g);"
         "y = Multiply(p, m)",
         "Gelu"},
    };
    check_rewrites(PREAMBLE, CASES, COUNT_OF(CASES), 5e-4);
}

static void leaky_and_thresholded_relu_fuse(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Multiply(half, x); y = Maximum(a, x)", "PRelu"},
        {"k = Const f32[1] -2; a = Multiply(x, k); y = Maximum(x, a)", "PRelu"},
        {"a = Multiply(x, three); y = Maximum(x, a)", NULL},
        {"a = Multiply(other, half); y = Maximum(x, a)", NULL},
        {"k = Const f32[16] 0.5; a = Multiply(x, k); y = Maximum(x, a)", NULL},
        {"a = Greater(x, half); b = Convert(a) destination_type=f32; y = Multiply(b, x)",
         "ThresholdedRelu"},
        {"a = Greater(half, x); b = Convert(a) destination_type=f32; y = Multiply(b, x)", NULL},
        {"a = Greater(other, half); b = Convert(a) destination_type=f32; y = Multiply(b, x)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void swish_and_mish_fuse(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Sigmoid(x); y = Multiply(a, x)", "Swish"},
        {"a = Multiply(three, x); b = Sigmoid(a); y = Multiply(x, b)", "Swish"},
        {"a = Negative(x); b = Exp(a); c = Add(b, one); y = Divide(x, c)", "Swish"},
        {"a = Multiply(x, half); b = Negative(a); c = Exp(b); d = Add(c, one); y = Divide(x, d)",
         "Swish"},
        {"a = Sigmoid(other); y = Multiply(a, x)", NULL},
        {"a = Exp(x); b = Add(a, one); y = Divide(x, b)", NULL},
        {"a = SoftPlus(x); b = Tanh(a); y = Multiply(b, x)", "Mish"},
        {"a = Exp(x); b = Add(a, one); c = Log(b); d = Tanh(c); y = Multiply(x, d)", "Mish"},
        {"a = Exp(x); b = Add(a, half); c = Log(b); d = Tanh(c); y = Multiply(x, d)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void gelu_fuses_in_every_order(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"d = Divide(x, root); e = Erf(d); g = Add(e, one); h = Multiply(x, half);"
         "y = Multiply(h, g)",
         "Gelu"},
        {"d = Divide(x, root); e = Erf(d); g = Add(e, one); h = Multiply(half, g);"
         "y = Multiply(x, h)",
         "Gelu"},
        {"d = Divide(x, root); e = Erf(d); g = Add(e, one); h = Multiply(g, x);"
         "y = Multiply(half, h)",
         "Gelu"},
        {"k = Const f32[] 0.70710678; d = Multiply(k, x); e = Erf(d); f = Multiply(e, half);"
         "g = Add(half, f); y = Multiply(g, x)",
         "Gelu"},
        {"d = Divide(x, root); e = Erf(d); g = Add(e, one); h = Multiply(other, half);"
         "y = Multiply(h, g)",
         NULL},
        {"d = Divide(x, root); e = Erf(d); g = Add(e, one); h = Multiply(x, sixth);"
         "y = Multiply(h, g)",
         NULL},
        {"p = Power(x, three); c = Multiply(p, cubic); s = Add(x, c); g = Multiply(s, gain);"
         "t = Tanh(g); u = Add(t, one); h = Multiply(half, x); y = Multiply(h, u)",
         "Gelu"},
        {"a = Multiply(cubic, x); b = Multiply(a, x); c = Multiply(b, x); s = Add(c, x);"
         "g = Multiply(s, gain); t = Tanh(g); u = Add(t, one); h = Multiply(half, x);"
         "y = Multiply(h, u)",
         "Gelu"},
        {"a = Multiply(x, x); b = Multiply(a, cubic); c = Add(one, b); s = Multiply(x, c);"
         "g = Multiply(s, gain); t = Tanh(g); u = Add(t, one); h = Multiply(half, x);"
         "y = Multiply(h, u)",
         "Gelu"},
        {"p = Multiply(x, x); c = Multiply(p, cubic); s = Add(x, c); g = Multiply(s, gain);"
         "t = Tanh(g); u = Add(t, one); h = Multiply(half, x); y = Multiply(h, u)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void patterns_respect_their_surroundings(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        // The operand is a product itself.
        {"p = Multiply(x, other); a = Sigmoid(p); y = Multiply(p, a)", "Multiply Swish"},
        {"a = Sigmoid(x); y = Multiply(x, a); Result(y); Result(a)", "Sigmoid Swish"},
        {"r = Parameter f32[...]; a = Sigmoid(r); y = Multiply(r, a)", "Swish"},
        {"r = Parameter f32[...]; a = Multiply(r, three); b = Sigmoid(a); y = Multiply(r, b)",
         NULL},
        {"r = Parameter f64[4]; a = Sigmoid(r); y = Multiply(r, a)", NULL},
        {"r = Parameter f64[4]; a = Const f64[] 0.16668; b = Const f64[] 0.5; y = HardSigmoid(r, "
         "a, b)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void a_fused_node_keeps_the_last_name(void **state) {
    (void)state;
    Model *model = model_from_text("%s; a = Sigmoid(x); y = Multiply(x, a); Result(y)", PREAMBLE);
    const Node *fused = graph_node_named(optimized_alike(model, 1e-6), "y");
    CHECK(node_is(fused, "Swish"));
    assert_string_equal(fused->outputs[0].names[0], "y");
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_become_clamps),
        cmocka_unit_test(hsigmoid_and_hswish_fuse_in_every_spelling),
        cmocka_unit_test(near_misses_of_hswish_stay),
        cmocka_unit_test(constants_rounded_to_f16_match),
        cmocka_unit_test(leaky_and_thresholded_relu_fuse),
        cmocka_unit_test(swish_and_mish_fuse),
        cmocka_unit_test(gelu_fuses_in_every_order),
        cmocka_unit_test(patterns_respect_their_surroundings),
        cmocka_unit_test(a_fused_node_keeps_the_last_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
