#include "ops/matmul.h"
#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[?,4]; fixed = Parameter f32[2,4]; zero = Const i64[] 0";

static void constants_fold(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Const f32[4] iota; b = Exp(a); c = Add(a, b); y = Maximum(x, c)", "Maximum"},
        {"q = Const u4[512,4] random 0 15; f = Convert(q) destination_type=f32;"
         "s = Const f32[512,1] random; d = Subtract(f, s); e = Multiply(d, d);"
         "dims = Const i64[2] 4 512; r = Reshape(e, dims) special_zero=false; g = Sqrt(r);"
         "y = MatMul(x, g); Result(y); Result(r)",
         "MatMul"},
        {"a = Const f32[2,4] iota; b, c = Split(a, zero) num_splits=2; d = Maximum(x, b);"
         "y = Minimum(d, c)",
         "Maximum Minimum"},
        {"a = Const f32[100] random; y = Convert(a) destination_type=f16", ""},
        {"y = ShapeOf(fixed)", ""},
        {"s = ShapeOf(x); one = Const i64[1] 1; y = Gather(s, one, zero)", ""},
        {"s = ShapeOf(x); y = Gather(s, zero, zero)", NULL},
        // Only folding shows how many there are.
        {"a = Const i32[100] iota; n = NonZero(a); f = Convert(n) destination_type=f32;"
         "r = Parameter f32[1,1]; b = Maximum(r, f); y = ShapeOf(b)",
         ""},
        // An old Gather counts from the end of a shape, though that has become a constant.
        {"a = Const i32[100] iota; n = NonZero(a); s = ShapeOf(n); last = Const i64[] -1;"
         "y = Gather-7(s, last, zero)",
         ""},
        {"s = ShapeOf(x); c = Convert(s) destination_type=i64; last = Const i64[] -1; y = "
         "Gather-7(c, last, zero)",
         ""},
        {"a = Const f32[] 1; dims = Const i64[2] 1200 1000; y = Broadcast(a, dims)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void no_ops_go(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = Identity(x); b = Convert(a) destination_type=f32; y = Relu(b)", "Relu"},
        {"dims = Const i64[2] 0 -1; y = Reshape(fixed, dims) special_zero=true", ""},
        {"y = ConvertLike(x, zero)", "Convert"},
        {"a = Convert(x) destination_type=f16; y = Convert(a) destination_type=f32", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void transposes_join_and_vanish(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"t = Const i64[2] 1 0; a = Transpose(x, t); y = Transpose(a, t)", ""},
        {"r = Parameter f32[2,3,4]; s = Const i64[3] 1 2 0; t = Const i64[3] 0 2 1;"
         "a = Transpose(r, s); y = Transpose(a, t)",
         "Transpose"},
        {"t = Const i64[0]; a = Transpose(fixed, t); y = MatMul(x, a)", "MatMul"},
        {"r = Parameter f32[4,2,4]; t = Const i64[3] 1 0 2; a = Transpose(r, t);"
         "y = MatMul(x, a)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void duplicates_merge(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"a = ShapeOf(x); b = ShapeOf(x); again = Const i64[] 0; c = Gather(a, zero, zero);"
         "d = Gather(b, again, again); y = Add(c, d)",
         "ShapeOf Gather Add"},
        {"a = Softmax(x) axis=0; b = Softmax(x) axis=1; y = Add(a, b)", NULL},
        {"a = Exp(x); b = Subtract(x, a); c = Subtract(a, x); y = Maximum(b, c)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void a_weight_stays_a_view_of_its_stored_bytes(void **state) {
    (void)state;
    Model *model = model_from_text(
        "%s; stored = Const f16[400] random; wide = Convert(stored) destination_type=f32;"
        "dims = Const i64[2] 100 4; r = Reshape(wide, dims) special_zero=false;"
        "order = Const i64[2] 1 0; t = Transpose(r, order); y = MatMul(x, t); Result(y)",
        PREAMBLE);
    const Node *product = graph_node_named(optimized_alike(model, 1e-6), "y");
    const Value *weights = product->inputs[1];
    CHECK(weights->data == graph_node_named(model->graph, "stored")->outputs[0].data);
    CHECK(weights->type == OVR_F32 && weights->stored_type == OVR_F16);
    CHECK(((const MatMulAttrs *)product->attrs)->transpose_b);
    model_release(model);
}

static void f16_arithmetic_folds_in_f32(void **state) {
    (void)state;
    Model *model =
        model_from_text("a = Const f16[100] 2048; b = Const f16[] 1; y = Add(a, b); Result(y)");
    const Tensor sum = value_tensor(optimized_alike(model, 0)->results[0]->inputs[0]);
    CHECK(sum.data && tensor_get_float(&sum, 99) == 2049);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold),
        cmocka_unit_test(no_ops_go),
        cmocka_unit_test(transposes_join_and_vanish),
        cmocka_unit_test(duplicates_merge),
        cmocka_unit_test(a_weight_stays_a_view_of_its_stored_bytes),
        cmocka_unit_test(f16_arithmetic_folds_in_f32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
