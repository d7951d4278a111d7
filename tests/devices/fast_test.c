// The fast precision: more exact than bf16, and as hard to overflow as f32.
#include "kernels/kernels.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

// Rounding both factors to bf16 gives about 2.4e-3.
static const double MOST_ERROR = 6e-4;

static const char UNPADDED[] = "strides=1,1 dilations=1,1 pads_begin=0,0 pads_end=0,0";

static void note_kernel(void *was_paired, const ovr_step_report *step) {
    *(bool *)was_paired |= strncmp(step->kernel, "i16 ", 4) == 0;
}

static double relative_error(const Tensor *actual, const Tensor *exact) {
    double error = 0;
    double size = 0;
    for (int64_t i = 0; i < tensor_count(exact); i++) {
        error += pow(tensor_get_float(actual, i) - tensor_get_float(exact, i), 2);
        size += pow(tensor_get_float(exact, i), 2);
    }
    return size == 0 ? error : sqrt(error / size);
}

// Where the exact result is NaN, the error is 0 if ours is too.
static double error_with(const Kernels *kernels, Model *model, const Tensor *input,
                         bool *was_paired) {
    const char *config[] = {arena_printf(&model->arena, "CPU_MAX_ISA=%s", kernels->isa), NULL};
    ovr_request *request =
        request_for(model, &(ovr_options){.precision = "fast", .config = config});
    Error error;
    ovr_request_observe(request, &(ovr_observer){.on_step = note_kernel, .user = was_paired});
    CHECK_OK(ovr_request_set_input(request, 0, input, &error));
    CHECK_OK(ovr_request_run(request, &error));
    const Tensor *exact =
        &evaluate_graph(model->graph, input, OVR_F64)[model->graph->results[0]->outputs[0].id];
    const Tensor *output = ovr_request_output(request, 0);
    const double found = isnan(tensor_get_float(exact, 0)) ? !isnan(tensor_get_float(output, 0))
                                                           : relative_error(output, exact);
    ovr_request_free(request);
    return found;
}

static void check_table(const Kernels *kernels, Model *model, const Tensor *input) {
    bool was_paired = false;
    const double found = error_with(kernels, model, input, &was_paired);
    CHECK(was_paired == kernels_can_pair(kernels));
    if (!(found <= MOST_ERROR))
        FAIL("%s: the relative error is %g for %s", kernels->isa, found,
             shape_text(&input->shape).text);
}

static void check_layer(const char *shape, const char *values, const char *layer) {
    Model *model = model_from_text("x = Parameter f32%s; %s; Result(y)", shape, layer);
    Error error;
    Tensor input;
    CHECK_OK(tensor_from_text(arena_printf(&model->arena, "f32%s %s", shape, values), &model->arena,
                              &input, &error));
    for (int i = 0; kernels_at(i); i++)
        if (kernels_can_run(kernels_at(i)))
            check_table(kernels_at(i), model, &input);
    model_release(model);
}

static void products_stay_close(void **state) {
    (void)state;
    check_layer("[13,131]", "random", "w = Const f32[131,77] random; y = MatMul(x, w)");
    check_layer("[2,7,2500]", "random",
                "h = Const f16[65,2500] random; w = Convert(h) destination_type=f32; m = MatMul(x, "
                "w) transpose_b=true;"
                "b = Const f32[65] random; s = Add(m, b); y = Gelu(s)");
    check_layer("[2,21,9,8]", "random",
                "w = Const f32[70,21,3,3] random; y = Convolution(x, w) strides=2,2 dilations=1,1 "
                "pads_begin=1,1 pads_end=1,0");
    check_layer(
        "[1,100,3,4]", "random",
        "w = Const f32[100,64,4,4] random;"
        "y = ConvolutionBackpropData(x, w) strides=2,2 dilations=1,1 pads_begin=1,1 pads_end=1,1");
}

static void compressed_weights_stay_close(void **state) {
    (void)state;
    check_layer("[13,131]", "random",
                "q = Const i8[131,77] random -128 127; w = Convert(q) destination_type=f32;"
                "k = Const f32[77] random; w = Multiply(w, k); y = MatMul(x, w)");
    check_layer("[13,2600]", "random",
                "q = Const nf4[65,2600] random; w = Convert(q) destination_type=f32;"
                "y = MatMul(x, w) transpose_b=1");
    check_layer("[20,256]", "random",
                "q = Const u4[70,2,128] random 0 15; q = Convert(q) destination_type=f32;"
                "z = Const f32[] 8; q = Subtract(q, z); to = Const i32[2] 70 -1;"
                "k = Const f32[70,2,1] random; g = Multiply(q, k);"
                "k = Const f32[70,2,1] random 0 1; u = Multiply(q, k);"
                "g = Reshape(g, to) special_zero=0; g = MatMul(x, g) transpose_b=1; g = Relu(g);"
                "u = Reshape(u, to) special_zero=0; u = MatMul(x, u) transpose_b=1;"
                "y = Multiply(g, u)");
    check_layer(
        "[13,1024]", "-3e30",
        "q = Const i8[1024,64] -128; w = Convert(q) destination_type=f32; y = MatMul(x, w)");
}

static void attention_stays_close(void **state) {
    (void)state;
    check_layer("[2,301,33]", "random -2 2",
                "k = Const f32[2,259,33] random; v = Const f32[2,259,21] random -1e20 1e20;"
                "y = ScaledDotProductAttention(x, k, v) causal=0");
    check_layer("[1,333,64]", "random -2 2", "y = ScaledDotProductAttention(x, x, x) causal=1");
    check_layer("[1,100,64]", "random",
                "m = Const boolean[100,100] random 0 1;"
                "y = ScaledDotProductAttention(x, x, x, m) causal=0");
    check_layer("[1,100,64]", "nan", "y = ScaledDotProductAttention(x, x, x) causal=0");
}

// Their steps are not named after the form, so only the error shows that they were paired.
static void separable_blocks_stay_close(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[1,40,9,11]; w = Const f32[150,40,1,1] random; y = Convolution(x, w) %s;"
        "y = Relu(y); w = Const f32[150,1,1,3,3] random; y = GroupConvolution(y, w) %s;"
        "w = Const f32[70,150,1,1] random; y = Convolution(y, w) %s; Result(y)",
        UNPADDED, UNPADDED, UNPADDED);
    Error error;
    Tensor input;
    CHECK_OK(tensor_from_text("f32[1,40,9,11] random", &model->arena, &input, &error));
    for (int i = 0; kernels_at(i); i++) {
        if (!kernels_can_run(kernels_at(i)))
            continue;
        bool was_paired = false;
        const double found = error_with(kernels_at(i), model, &input, &was_paired);
        CHECK(found <= MOST_ERROR && (found > 1e-5) == kernels_can_pair(kernels_at(i)));
    }
    model_release(model);
}

// Equal factors give the largest sum that two vectors of their lengths can have.
static void no_magnitude_overflows(void **state) {
    (void)state;
    static const char *const VALUES[] = {"1", "-3e30", "2e-25", "0", "nan"};
    for (int i = 0; i < COUNT_OF(VALUES); i++) {
        check_layer("[3,128]", VALUES[i], "w = Const f32[128,64] 0.5; y = MatMul(x, w)");
        check_layer("[3,1024]", VALUES[i], "w = Const f32[1024,64] -700; y = MatMul(x, w)");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_stay_close),
        cmocka_unit_test(compressed_weights_stay_close),
        cmocka_unit_test(separable_blocks_stay_close),
        cmocka_unit_test(attention_stays_close),
        cmocka_unit_test(no_magnitude_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
