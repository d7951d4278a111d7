#include "tests/support/rewrites.h"
#include "tests/support/testing.h"

static const char PREAMBLE[] =
    "x = Parameter f32[?,2,32]; q = Parameter i8[?,2,32]; s = Const f32[2,1] 0.5 3";

static void quantize_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"lo = Const f32[] -3.125; hi = Const f32[] 4.84375; a = Const f32[] 0;"
         "b = Const f32[] 255; f = FakeQuantize(x, lo, hi, a, b) levels=256;"
         "y = Convert(f) destination_type=u8",
         "Quantize"},
        {"lo = Const f32[2,1] -4 -1; hi = Const f32[2,1] 3.96875 14.9375; a = Const f32[] -128;"
         "b = Const f32[] 127; f = FakeQuantize(x, lo, hi, a, b) levels=256;"
         "y = Convert(f) destination_type=i8",
         "Quantize"},
        {"lo = Const f32[] 0; hi = Const f32[2,1] 2.55 5.1; a = Const f32[] 0;"
         "b = Const f32[] 255; f = FakeQuantize(x, lo, hi, a, b) levels=256;"
         "y = Convert(f) destination_type=u8",
         "Quantize"},
        {"lo = Const f32[] -4; hi = Const f32[] 3.5; a = Const f32[] -8; b = Const f32[] 7;"
         "f = FakeQuantize(x, lo, hi, a, b) levels=16; y = Convert(f) destination_type=i4",
         "Quantize"},
        // Zero is no level, the levels are too few, and they are not the integers.
        {"lo = Const f32[] -1; hi = Const f32[] 1; a = Const f32[] 0; b = Const f32[] 255;"
         "f = FakeQuantize(x, lo, hi, a, b) levels=256; y = Convert(f) destination_type=u8",
         NULL},
        {"lo = Const f32[] 0; hi = Const f32[] 2.55; a = Const f32[] 0; b = Const f32[] 255;"
         "f = FakeQuantize(x, lo, hi, a, b) levels=16; y = Convert(f) destination_type=u8",
         NULL},
        {"lo = Const f32[] 0; hi = Const f32[] 2.55; a = Const f32[] 0; b = Const f32[] 127;"
         "f = FakeQuantize(x, lo, hi, a, b) levels=256; y = Convert(f) destination_type=u8",
         NULL},
        {"lo = Const f32[] 2.55; hi = Const f32[] 0; a = Const f32[] 0; b = Const f32[] 255;"
         "f = FakeQuantize(x, lo, hi, a, b) levels=256; y = Convert(f) destination_type=u8",
         NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

static void dequantize_fuses(void **state) {
    (void)state;
    static const Rewrite CASES[] = {
        {"f = Convert(q) destination_type=f32; y = Multiply(s, f)", "Dequantize"},
        {"f = Convert(q) destination_type=f32; z = Const f32[] -3; d = Subtract(f, z);"
         "y = Multiply(d, s)",
         "Dequantize"},
        {"f = Convert(q) destination_type=f32; i = Const i8[2,1] 7 -7;"
         "z = Convert(i) destination_type=f32; d = Subtract(f, z); y = Multiply(d, s)",
         "Dequantize"},
        {"f = Convert(q) destination_type=f32; z = Const f32[] 0.5; d = Subtract(f, z);"
         "y = Multiply(d, s)",
         "Convert ScaleShift"},
        {"f = Convert(q) destination_type=f32; z = Const f32[] 200; d = Subtract(f, z);"
         "y = Multiply(d, s)",
         "Convert ScaleShift"},
        {"f = Convert(q) destination_type=f32; y = Multiply(f, x)", NULL},
    };
    CHECK_REWRITES(PREAMBLE, CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantize_fuses),
        cmocka_unit_test(dequantize_fuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
