// What quantised graphs are lowered to. tests/kernels/int8_main.c checks their numbers.
#include "tests/support/literals.h"
#include "tests/support/testing.h"
#include "transforms/int8/passes.h"

#include <string.h>

#define QUANTIZED(x, grid) x " = FakeQuantize(" x ", " grid ", " grid ") levels=256;"
#define CONVOLVED(y, x, w, pads)                                                                   \
    y " = Convolution(" x ", " w ") strides=1 dilations=1 pads_begin=" pads " pads_end=" pads ";"

static const char PREAMBLE[] =
    "x = Parameter f32[?,8,20]; zero = Const f32[] 0; top = Const f32[] 5.1; six = Const f32[] 6;"
    "low = Const f32[] -2.56; high = Const f32[] 2.54; half = Const f32[] -2.55;"
    "other = Const f32[] 2.55; bias = Const f32[1,8,1] random; scale = Const f32[8,1,1] random "
    "0.01 1;"
    "w = Const i8[8,8,3] random -127 127; w = Convert(w) destination_type=f32; w = Multiply(w, "
    "scale);"
    "v = Const i8[8,16,3] random -127 127; v = Convert(v) destination_type=f32; v = Multiply(v, "
    "scale);";

static void check(const char *layers, const char *ops) {
    Model *model = model_from_text("%s %s Result(y)", PREAMBLE, layers);
    Error error;
    CHECK_OK(optimize_to_integers(model->graph, &error));
    assert_string_equal(graph_op_names(model->graph), ops);
    model_release(model);
}

static void bias_clamp_and_levels_make_one_rescale(void **state) {
    (void)state;
    check(QUANTIZED("x", "low, high")
              CONVOLVED("y", "x", "w", "1") "y = Add(y, bias); y = Clamp(y) min=0 max=6;" QUANTIZED(
                  "y", "zero, top") CONVOLVED("y", "y", "w", "1"),
          "Rescale IntegerConvolution Rescale IntegerConvolution Rescale");
}

static void sums_and_pools_take_codes(void **state) {
    (void)state;
    check(
        QUANTIZED("x", "low, high") CONVOLVED("y", "x", "w", "1")
            QUANTIZED("y", "low, high") "y = Add(x, y); y = Relu(y);" QUANTIZED(
                "y", "zero, six") "y = MaxPool-1(y) kernel=2 strides=2 pads_begin=0 pads_end=0;"
                                  "axes = Const i32[1] 2; y = ReduceMean(y, axes) keep_dims=true;",
        "Rescale IntegerConvolution Rescale Rescale MaxPool IntegerConvolution Rescale");
}

static void a_concat_of_two_grids_gives_two_products(void **state) {
    (void)state;
    check("a = Tanh(x);" QUANTIZED("a", "low, high")
              QUANTIZED("x", "low, high") "y = Concat(a, x) axis=1;" CONVOLVED("y", "y", "v", "1"),
          "Tanh Rescale Rescale Concat IntegerConvolution Rescale");
    check("a = Tanh(x);" QUANTIZED("a", "zero, top")
              QUANTIZED("x", "low, high") "y = Concat(a, x) axis=1;" CONVOLVED("y", "y", "v", "1"),
          "Tanh Rescale Rescale Concat Slice IntegerConvolution Rescale Slice IntegerConvolution "
          "Rescale");
}

static void padding_needs_a_code_for_zero(void **state) {
    (void)state;
    check(QUANTIZED("x", "half, other") CONVOLVED("y", "x", "w", "0"),
          "Rescale IntegerConvolution Rescale");
    check(QUANTIZED("x", "half, other") CONVOLVED("y", "x", "w", "1"),
          "Rescale Rescale Convolution");
}

static void floats_stay_without_a_product_of_integers(void **state) {
    (void)state;
    check(CONVOLVED("y", "x", "w", "1") QUANTIZED("y", "low, high"), "Convolution FakeQuantize");
    check(QUANTIZED("x", "low, high") "f = Const f32[8,8,3] random;" CONVOLVED("y", "x", "f", "1"),
          "FakeQuantize Convolution");
}

static void weights_may_be_transposed(void **state) {
    (void)state;
    check("u = Const i8[3,8,8] random -127 127; u = Convert(u) destination_type=f32;"
          "k = Const f32[8] random 0.01 1; u = Multiply(u, k); order = Const i64[3] 2 1 0;"
          "u = Transpose(u, order);" QUANTIZED("x", "low, high") CONVOLVED("y", "x", "u", "1"),
          "Rescale IntegerConvolution Rescale");
}

static void weights_that_wrap_around_stay_floats(void **state) {
    (void)state;
    check("u = Const u8[8,8,3] random 0 255; z = Const u8[] 128; u = Subtract(u, z);"
          "u = Convert(u) destination_type=f32;" QUANTIZED("x", "low, high")
              CONVOLVED("y", "x", "u", "1"),
          "FakeQuantize Convolution");
}

static void the_same_grid_twice_costs_nothing(void **state) {
    (void)state;
    check(QUANTIZED("x", "low, high") "ends = Const i64[3] 0 0 1; x = Pad-12(x, ends, ends, zero) "
                                      "pad_mode=reflect;" QUANTIZED("x", "low, high")
                                          CONVOLVED("y", "x", "w", "0"),
          "Rescale Pad IntegerConvolution Rescale");
}

static void bytes_are_resized_as_floats(void **state) {
    (void)state;
    check(
        "x = Convert(x) destination_type=u8; size = Const i64[1] 40; axis = Const i64[1] 2;"
        "x = Interpolate-11(x, size, axis) shape_calculation_mode=sizes mode=nearest;"
        "x = Convert(x) destination_type=f32; x = Multiply(x, six);" CONVOLVED("y", "x", "w", "1"),
        "Convert Rescale Interpolate Rescale IntegerConvolution Rescale");
}

// ovcheck pairs tensors by their layers' names.
static void a_partial_sum_is_not_named_as_the_layer(void **state) {
    (void)state;
    Model *model =
        model_from_text("%s a = Tanh(x);" QUANTIZED("a", "zero, top")
                            QUANTIZED("x", "low, high") "both = Concat(a, x) axis=1;" CONVOLVED(
                                "sum", "both", "v", "1") "Result(sum)",
                        PREAMBLE);
    Error error;
    CHECK_OK(optimize_to_integers(model->graph, &error));
    int count = 0;
    for (const Node *node = model->graph->first; node; node = node->next)
        count += node_is(node, "Rescale") && strcmp(node->name, "sum") == 0;
    assert_int_equal(count, 1);
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bias_clamp_and_levels_make_one_rescale),
        cmocka_unit_test(sums_and_pools_take_codes),
        cmocka_unit_test(a_concat_of_two_grids_gives_two_products),
        cmocka_unit_test(padding_needs_a_code_for_zero),
        cmocka_unit_test(floats_stay_without_a_product_of_integers),
        cmocka_unit_test(weights_may_be_transposed),
        cmocka_unit_test(weights_that_wrap_around_stay_floats),
        cmocka_unit_test(the_same_grid_twice_costs_nothing),
        cmocka_unit_test(bytes_are_resized_as_floats),
        cmocka_unit_test(a_partial_sum_is_not_named_as_the_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
