#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "q = Parameter f32[?,2,4,4]; k = Parameter f32[?,2,4,4]; v = Parameter f32[?,2,4,4];"
    "mask = Parameter f32[?,1,1,4]; c = Const f32[] 0.25; swap = Const i64[4] 0 1 3 2";

static void attention_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"s = MatMul(q, k) transpose_b=true; w = Softmax(s) axis=-1; y = MatMul(w, v)",
         "ScaledDotProductAttention"},
        {"d = MatMul(q, k) transpose_b=true; e = Multiply(c, d); s = Add(mask, e);"
         "w = Softmax(s) axis=-1; y = MatMul(w, v)",
         "ScaledDotProductAttention"},
        {"t = Transpose(k, swap); d = MatMul(q, t); n = Const f32[] 4; s = Divide(d, n);"
         "w = Softmax(s) axis=-1; y = MatMul(w, v)",
         "ScaledDotProductAttention"},
        {"a = Multiply(q, c); t = Transpose(k, swap); b = Multiply(t, c); s = MatMul(a, b);"
         "w = Softmax(s) axis=-1; y = MatMul(w, v)",
         "ScaledDotProductAttention"},
        {"s = MatMul(q, k); w = Softmax(s) axis=-1; y = MatMul(w, v)",
         "Transpose ScaledDotProductAttention"},
        {"s = MatMul(q, k) transpose_a=true transpose_b=true; w = Softmax(s) axis=-1;"
         "y = MatMul(w, v) transpose_b=true",
         "Transpose Transpose ScaledDotProductAttention"},
        {"a = Multiply(q, c); y = ScaledDotProductAttention(a, k, v, mask, c)",
         "ScaledDotProductAttention"},
    };
    check_rewrites(PREAMBLE, CASES, COUNT_OF(CASES), 5e-5);
}

static void near_misses_of_attention_stay(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"d = MatMul(q, k) transpose_b=true; w = Softmax(d) axis=2; y = MatMul(w, v)", NULL},
        {"d = MatMul(q, k) transpose_b=true; w = Softmax(d) axis=3;"
         "y = MatMul(w, v) transpose_a=true",
         NULL},
        {"d = MatMul(q, k) transpose_b=true; w = Softmax(d) axis=3; y = MatMul(v, w)", NULL},
        {"d = MatMul(q, k) transpose_b=true; w = Softmax(d) axis=3; y = MatMul(w, v);"
         "Result(y); Result(w)",
         NULL},
        {"d = MatMul(q, k) transpose_b=true; s = Multiply(d, mask); w = Softmax(s) axis=-1;"
         "y = MatMul(w, v)",
         NULL},
        {"d = MatMul(q, k) transpose_b=true; s = Subtract(d, mask); w = Softmax(s) axis=-1;"
         "y = MatMul(w, v)",
         NULL},
        {"dense = Const f32[4,4] random; s = MatMul(q, dense); w = Softmax(s) axis=-1;"
         "y = MatMul(w, v)",
         NULL},
        // The mask makes four queries of one.
        {"one = Parameter f32[1,4]; square = Parameter f32[4,4]; d = MatMul(one, k);"
         "s = Add(d, square); w = Softmax(s) axis=-1; y = MatMul(w, v)",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

#define ROTATED(second, first)                                                                     \
    "n = Negative(" second "); t = Concat(n, " first ") axis=-1;"                                  \
    "a = Multiply(x, cos); b = Multiply(sin, t); y = Add(b, a)"

static void only_a_rotation_of_halves_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"f, s = Split(x, last) num_splits=2;" ROTATED("s", "f"), "RotaryEmbedding"},
        {"f = Slice(x, zero, half, one, axis); s = Slice(x, half, end, one, axis);" ROTATED("s",
                                                                                            "f"),
         "RotaryEmbedding"},
        {"f, s = Split(x, last) num_splits=2;" ROTATED("f", "s"), NULL},
        {"f = Slice(x, zero, end, half, axis); s = Slice(x, one, end, half, axis);" ROTATED("s",
                                                                                            "f"),
         NULL},
        {"f, s = Split(sin, last) num_splits=2;" ROTATED("s", "f"), NULL},
    };
    CHECK_REWRITES("x = Parameter f32[?,2,?,4]; cos = Parameter f32[?,4]; sin = Parameter f32[?,4];"
                   "last = Const i64[] -1; axis = Const i64[1] 3; zero = Const i64[1] 0;"
                   "one = Const i64[1] 1; half = Const i64[1] 2; end = Const i64[1] 99;",
                   CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attention_fuses),
        cmocka_unit_test(near_misses_of_attention_stay),
        cmocka_unit_test(only_a_rotation_of_halves_fuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
