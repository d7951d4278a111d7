#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[?,4,4]; other = Parameter f32[?,4,4]; last = Const i64[1] -1;"
    "middle = Const i32[1] 1; eps = Const f32[] 0.25; one = Const f32[] 1; two = Const f32[] 2;"
    "gamma = Const f32[4] random; beta = Const f32[1,1,4] random";

static void layer_norm_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"y = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt", "LayerNorm"},
        {"y = MVN-2(x) eps=0.25 normalize_variance=true across_channels=false", "LayerNorm"},
        {"n = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "g = Multiply(gamma, n); y = Add(g, beta)",
         "LayerNorm"},
        {"n = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "y = Add(n, beta)",
         "LayerNorm"},
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m); p = Power(d, two);"
         "v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps); s = Sqrt(e);"
         "n = Divide(d, s); g = Multiply(n, gamma); y = Add(beta, g)",
         "LayerNorm"},
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m); p = Multiply(d, d);"
         "v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps); s = Sqrt(e);"
         "g = Multiply(gamma, d); n = Divide(g, s); y = Add(n, beta)",
         "LayerNorm"},
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m);"
         "p = SquaredDifference(m, x); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "k = Const f32[] -0.5; s = Power(e, k); y = Multiply(s, d)",
         "LayerNorm"},
        // The difference is computed twice.
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m); again = Subtract(x, m);"
         "p = Power(again, two); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); y = Divide(d, s)",
         "LayerNorm"},
        // Subtraction and division as older converters write them.
        {"k = Const f32[] -1; m = ReduceMean(x, last) keep_dims=true; negated = Multiply(m, k);"
         "d = Add(x, negated); p = Power(d, two); v = ReduceMean(p, last) keep_dims=true;"
         "e = Add(v, eps); s = Sqrt(e); i = Power(s, k); y = Multiply(d, i)",
         "LayerNorm"},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void near_misses_of_layer_norm_stay(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"y = MVN(x, middle) eps=0.25 normalize_variance=true eps_mode=inside_sqrt", NULL},
        {"y = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=outside_sqrt", NULL},
        {"y = MVN(x, last) eps=0.25 normalize_variance=false eps_mode=inside_sqrt", NULL},
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m); p = Power(d, two);"
         "v = ReduceMean(p, middle) keep_dims=true; e = Add(v, eps); s = Sqrt(e);"
         "y = Divide(d, s)",
         NULL},
        {"m = ReduceMean(x, last) keep_dims=true; d = Subtract(x, m); p = Power(x, two);"
         "v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps); s = Sqrt(e);"
         "y = Divide(d, s)",
         NULL},
        {"m = ReduceMean(other, last) keep_dims=true; d = Subtract(x, m); p = Power(d, two);"
         "v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps); s = Sqrt(e);"
         "y = Divide(d, s)",
         "ReduceMean Subtract RMSNorm"},
        {"n = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "k = Const f32[4,1] random; y = Multiply(n, k)",
         "LayerNorm Multiply"},
        {"n = MVN(x, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "y = Multiply(n, gamma); Result(y); Result(n)",
         "LayerNorm Multiply"},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void rms_norm_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"p = Power(x, two); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); i = Divide(one, s); n = Multiply(x, i); y = Multiply(gamma, n)",
         "RMSNorm"},
        {"p = Multiply(x, x); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); y = Divide(x, s)",
         "RMSNorm"},
        {"p = Multiply(x, x); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); n = Divide(x, s); g = Multiply(n, gamma); y = Add(g, beta)",
         "RMSNorm Add"},
        {"p = Multiply(x, x); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); y = Divide(other, s)",
         NULL},
        {"p = Multiply(x, x); v = ReduceMean(p, last) keep_dims=true; e = Add(v, eps);"
         "s = Sqrt(e); y = Multiply(x, s)",
         NULL},
        {"q = Parameter f32[4,4]; p = Multiply(q, q); v = ReduceMean(p, last) keep_dims=false;"
         "e = Add(v, eps); s = Sqrt(e); y = Divide(q, s)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void group_norm_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"dims = ShapeOf(image); split = Const i64[3] 0 2 -1;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "b = Reshape(n, dims) special_zero=false; g = Multiply(b, scale); y = Add(g, shift)",
         "GroupNormalization"},
        {"dims = ShapeOf(image); k = Const f32[2,1] 2 3; split = Const i64[3] 0 2 -1;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "g = Multiply(n, k); h = Add(g, k); b = Reshape(h, dims) special_zero=false;"
         "y = Add(b, shift)",
         "GroupNormalization"},
        {"dims = Const i64[4] -1 6 2 2; split = Const i64[3] -1 3 8;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "b = Reshape(n, dims) special_zero=false; Result(b)",
         "GroupNormalization"},
        {"plane = Const i64[2] 2 3; n = MVN(image, plane) eps=0.25 normalize_variance=true "
         "eps_mode=inside_sqrt; g = Multiply(n, scale); y = Add(g, shift)",
         "GroupNormalization"},
        // Groups that span samples, another axis, and another shape afterwards.
        {"dims = ShapeOf(image); split = Const i64[3] -1 2 6;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "b = Reshape(n, dims) special_zero=false; Result(b)",
         "ShapeOf Reshape LayerNorm Reshape"},
        {"dims = ShapeOf(image); middle = Const i64[1] 1; split = Const i64[3] 0 2 -1;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, middle) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "b = Reshape(n, dims) special_zero=false; Result(b)",
         NULL},
        {"dims = Const i64[4] -1 6 4 1; split = Const i64[3] 0 2 -1;"
         "r = Reshape(image, split) special_zero=true;"
         "n = MVN(r, last) eps=0.25 normalize_variance=true eps_mode=inside_sqrt;"
         "b = Reshape(n, dims) special_zero=false; Result(b)",
         "Reshape LayerNorm Reshape"},
    };
    CHECK_REWRITES("image = Parameter f32[?,6,2,2]; last = Const i64[1] 2;"
                   "scale = Const f32[6,1,1] random; shift = Const f32[1,6,1,1] random",
                   CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layer_norm_fuses),
        cmocka_unit_test(near_misses_of_layer_norm_stay),
        cmocka_unit_test(rms_norm_fuses),
        cmocka_unit_test(group_norm_fuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
