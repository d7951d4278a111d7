#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[?,3,2,3]; w = Const f32[3,3,1,1] random; dense = Const f32[3,3] random;"
    "a = Const f32[3,1,1] random 1 2; b = Const f32[1,3,1,1] random; k = Const f32[] 3;"
    "row = Const f32[3] random; positive = Const f32[3] random 0.5 2";

static void chains_after_a_layer_fold(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"c = Convolution(x, w); y = Add(b, c)", "Convolution ScaleShift"},
        {"c = Deconvolution(x, w); y = Multiply(c, k)", "Deconvolution ScaleShift"},
        {"c = Convolution(x, w); d = Subtract(c, b); e = Divide(d, a); f = Subtract(k, e);"
         "g = BatchNormInference-5(f, row, positive, row, positive) epsilon=0.1;"
         "y = Multiply(a, g)",
         "Convolution ScaleShift"},
        {"m = MatMul(x, dense); d = Add(m, row); y = Multiply(d, k)", "MatMul ScaleShift"},
        // The chain ends at another axis, and at a second consumer.
        {"c = Convolution(x, w); d = Add(c, b); y = Multiply(d, row)",
         "Convolution ScaleShift Multiply"},
        {"c = Convolution(x, w); d = Add(c, b); y = Multiply(d, a); Result(y); Result(d)",
         "Convolution ScaleShift Multiply"},
        {"c = Convolution(x, w); y = Add(c, row)", NULL},
        {"c = Convolution(x, w); y = Divide(a, c)", NULL},
        {"c = Convolution(x, w); y = Add(c, x)", NULL},
        {"c = Convolution(x, w); plane = Const f32[2,3] random; y = Add(c, plane)", NULL},
        {"c = Convolution(x, w); deep = Const f32[1,1,3,1,1] random; y = Add(c, deep)", NULL},
        {"c = Convolution(x, w); zero = Const f32[] 0; y = Divide(c, zero)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void other_chains_fold_if_that_saves_work(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"y = BatchNormInference-1(row, positive, x, row, positive) epsilon=0.1", "ScaleShift"},
        {"d = Subtract(x, b); y = Divide(d, a)", "ScaleShift"},
        {"d = Multiply(x, k); y = Add(d, k)", "ScaleShift"},
        {"y = Add(x, b)", NULL},
        // The dynamic dimension might be 1.
        {"r = Parameter f32[2,?]; d = Multiply(r, row); y = Add(d, row)", NULL},
        {"r = Parameter f64[3]; c = Const f64[] 3; d = Multiply(r, c); y = Add(d, c)", NULL},
        {"r = Parameter i32[3]; c = Const i32[] 3; d = Divide(r, c); y = Add(d, c)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void arithmetic_before_rounding_stays_exact(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"d = Add(x, k); e = Divide(d, k); y = Floor(e)", NULL},
        {"s = ShapeOf(x); f = Convert(s) destination_type=f32; d = Multiply(f, k);"
         "e = Divide(d, k); g = Abs(e); i = Convert(g) destination_type=i64;"
         "y = Broadcast(k, i)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void weights_stay_as_stored(void **state) {
    (void)state;
    Model *model = model_from_text(
        "%s; stored = Const f16[3,3,1,1] random; wide = Convert(stored) destination_type=f32;"
        "c = Convolution(x, wide); d = Multiply(c, a); y = Add(d, b); Result(y)",
        PREAMBLE);
    const Value *weights = graph_node_named(optimized_alike(model, 1e-5), "c")->inputs[1];
    CHECK(weights->data == graph_node_named(model->graph, "stored")->outputs[0].data);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_after_a_layer_fold),
        cmocka_unit_test(other_chains_fold_if_that_saves_work),
        cmocka_unit_test(arithmetic_before_rounding_stays_exact),
        cmocka_unit_test(weights_stay_as_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
