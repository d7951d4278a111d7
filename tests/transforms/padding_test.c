#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[1,2,?,5]; w = Const f32[3,2,2,2] random; zero = Const f32[] 0;"
    "one = Const f32[] 1";

static void zero_padding_moves_into_the_convolution(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         "Convolution"},
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e, zero) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         "Convolution"},
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant; y = Convolution(p, w) strides=2,2 auto_pad=valid",
         "Convolution"},
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0;"
         "Result(y); Result(p)",
         "Pad Convolution"},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void other_padding_stays(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e, one) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         NULL},
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1; p = Pad(x, b, e) pad_mode=edge;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         NULL},
        {"b = Const i64[4] 0 0 0 -1; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         NULL},
        {"b = Const i64[4] 1 0 0 0; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, w) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         NULL},
        {"wide = Const f32[1,3,2,2] random; b = Const i64[4] 0 1 0 0; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, wide) strides=1,1 dilations=1,1 pads_begin=0,1 pads_end=1,0",
         NULL},
        {"b = Const i64[4] 0 0 1 2; e = Const i64[4] 0 0 0 1;"
         "p = Pad(x, b, e) pad_mode=constant;"
         "y = Convolution(p, w) strides=2,2 auto_pad=same_upper",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_padding_moves_into_the_convolution),
        cmocka_unit_test(other_padding_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
