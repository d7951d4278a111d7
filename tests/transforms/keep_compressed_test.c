#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

#define PREAMBLE                                                                                   \
    "x = Parameter f32[?,16]; to = Const i32[2] 8 16; axis = Const i32[] 0;"                       \
    "q = Const u4[8,2,8] random 0 15; q = Convert(q) destination_type=f16;"                        \
    "k = Const f16[8,2,1] random;"
#define WIDENED "w = Reshape(w, to) special_zero=false; w = Convert(w) destination_type=f32;"
#define PRODUCT WIDENED "y = MatMul(x, w) transpose_b=true"

static void chains_become_one_op(void **state) {
    (void)state;
    static const Rewrite REWRITES[] = {
        {"w = Multiply(q, k);" PRODUCT, "CompressedMatMul"},
        {"w = Multiply(k, q);" PRODUCT, "CompressedMatMul"},
        {"w = Identity(q);" PRODUCT, "CompressedMatMul"},
        {"z = Const u4[8,2,1] random 0 15; z = Convert(z) destination_type=f16;"
         "w = Subtract(q, z); w = Multiply(w, k);" PRODUCT,
         "CompressedMatMul"},
        {"z = Const f16[] 8; w = Subtract(q, z); w = Multiply(w, k);" PRODUCT, "CompressedMatMul"},
        {"w = Multiply(q, k);" PRODUCT "; b = Const f32[8] random; y = Add(y, b)",
         "CompressedMatMul ScaleShift"},
        {"w = Multiply(q, k);" WIDENED
         "order = Const i32[2] 1 0; w = Transpose(w, order); y = MatMul(x, w)",
         "CompressedMatMul"},
        {"w = Multiply(q, k);" WIDENED "i = Parameter i32[2,3]; y = Gather-8(w, i, axis)",
         "CompressedGather"},
    };
    CHECK_REWRITES(PREAMBLE, REWRITES);
}

static void other_weights_are_multiplied_out(void **state) {
    (void)state;
    static const Rewrite REWRITES[] = {
        {"z = Const f16[] 7.5; w = Subtract(q, z); w = Multiply(w, k);" PRODUCT, "MatMul"},
        {"z = Const f16[] 16; w = Subtract(q, z); w = Multiply(w, k);" PRODUCT, "MatMul"},
        {"z = Const f16[] 8; w = Subtract(z, q); w = Multiply(w, k);" PRODUCT, "MatMul"},
        // The scales do not belong to runs of codes, or to runs that are too short.
        {"k = Const f16[8,1,8] random; w = Multiply(q, k);" PRODUCT, "MatMul"},
        {"k = Const f16[2,8] random; w = Multiply(q, k);" PRODUCT, "MatMul"},
        {"w = Multiply(q, k);" WIDENED "i = Parameter i32[3]; one = Const i32[] 1;"
         "y = Gather-8(w, i, one)",
         "Gather"},
    };
    CHECK_REWRITES(PREAMBLE, REWRITES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_become_one_op),
        cmocka_unit_test(other_weights_are_multiplied_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
