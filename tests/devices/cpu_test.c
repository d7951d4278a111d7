// What the CPU device fuses and avoids copying, and how it shares a graph with another device.
#include "devices/device.h"
#include "runtime/compiled.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[512];
} Steps;

static void note_step(void *user, const ovr_step_report *step) {
    char *text = ((Steps *)user)->text;
    const size_t length = strlen(text);
    snprintf(text + length, sizeof(Steps) - length, "%s%s: %s", length ? ", " : "", step->layer,
             step->kernel);
}

// The steps must be these, and the first output what plain evaluation gives.
static void check_steps_on(const Device *device, Model *model, const char *expected) {
    const Graph *graph = model->graph;
    Error error;
    ovr_compiled *compiled;
    ovr_request *request;
    CHECK_OK(compile_for_device(model, device, &(ovr_options){.threads = 1}, &compiled, &error));
    CHECK_OK(ovr_request_create(compiled, &request, &error));
    Tensor *inputs = ARENA_NEW(&model->arena, Tensor, graph->parameter_count);
    uint64_t seed = 1;
    for (int i = 0; i < graph->parameter_count; i++) {
        inputs[i] = value_tensor(&graph->parameters[i]->outputs[0]);
        CHECK_OK(tensor_allocate(&inputs[i], &model->arena, &error));
        tensor_fill_random(&inputs[i], -1, 1, &seed);
        CHECK_OK(ovr_request_set_input(request, i, &inputs[i], &error));
    }
    Steps steps = {""};
    ovr_request_observe(request, &(ovr_observer){.on_step = note_step, .user = &steps});
    CHECK_OK(ovr_request_run(request, &error));
    assert_string_equal(steps.text, expected);
    const Tensor *exact = evaluate_graph(graph, inputs, OVR_F64);
    for (int i = 0; i < graph->result_count; i++)
        CHECK_OK(tensors_match(ovr_request_output(request, i),
                               &exact[graph->results[i]->outputs[0].id], 1e-5, &error));
    ovr_request_free(request);
    ovr_compiled_free(compiled);
    model_release(model);
}

static void check_steps(const char *graph, const char *expected) {
    const char *preamble = "x = Parameter f32[5,24]; half = Const f16[24,24] random;"
                           "w = Convert(half) destination_type=f32; c = Const f32[24] random;";
    check_steps_on(&cpu_device, model_from_text("%s %s", preamble, graph), expected);
}

static void epilogues_take_one_step(void **state) {
    (void)state;
    check_steps("a = MatMul(x, w); b = Multiply(a, c); d = Add(b, c); e = Add(x, d); y = Relu(e); "
                "Result(y)",
                "y: gemm");
    // The residual is computed after the product, which moves down to meet it.
    check_steps("a = MatMul(x, w); r = Softmax(x) axis=1; y = Add(a, r); Result(y)",
                "r: softmax, y: gemm");
    check_steps("a = MatMul(x, w); b = MatMul(x, w) transpose_b=true; y = Add(a, b); Result(y)",
                "a: gemm, y: gemm");
}

static void a_tensor_that_others_need_is_not_fused_away(void **state) {
    (void)state;
    check_steps("a = MatMul(x, w); y = Tanh(a); Result(y); Result(a)", "a: gemm, y: elementwise");
    check_steps(
        "a = MatMul(x, w); r = Parameter f32[2,5,24]; b = Add(a, r); y = Relu(b); Result(y)",
        "a: gemm, y: elementwise");
}

static void moving_data_costs_no_step(void **state) {
    (void)state;
    check_steps("a = MatMul(x, w); b = Tanh(x); y = Concat(a, b) axis=1; Result(y)",
                "a: gemm, b: elementwise");
    check_steps(
        "axis = Const i32[] 1; p, q = Split(x, axis) num_splits=2; order = Const i32[2] 1 0;"
        "t = Transpose(p, order); m = MatMul(t, q); flat = Const i32[1] -1;"
        "y = Reshape(m, flat) special_zero=false; Result(y)",
        "m: pack, m: gemm");
}

static bool claims_products(const DeviceOptions *options, const Node *node) {
    (void)options;
    return node_is(node, "MatMul");
}

static void one_graph_runs_on_two_devices(void **state) {
    (void)state;
    Device partial = cpu_device;
    partial.claims = claims_products;
    partial.fallback = &reference_device;
    check_steps_on(&partial,
                   model_from_text(
                       "x = Parameter f32[3,8]; w = Const f32[8,8] random; c = Const f32[8] random;"
                       "a = MatMul(x, w); b = Add(a, c); t = Tanh(b); m = MatMul(t, w);"
                       "y = Multiply(m, b); Result(y); Result(t)"),
                   "a: gemm, b: reference, t: reference, m: gemm, : copy, y: reference, : copy");
}

static void nan_survives_every_kind_of_kernel(void **state) {
    (void)state;
    static const char *const LAYERS[] = {"Relu(x)",
                                         "Clamp(x) min=0 max=6",
                                         "Maximum(x, zero)",
                                         "Minimum(zero, x)",
                                         "ReduceMax(x, axes)",
                                         "Softmax(x) axis=2",
                                         "MaxPool-1(x) kernel=3 strides=1 pads_begin=0 pads_end=0",
                                         "MatMul(x, x) transpose_b=true; y = Relu(y)",
                                         "ScaledDotProductAttention(x, x, x) causal=false"};
    for (int i = 0; i < COUNT_OF(LAYERS); i++) {
        Model *model = model_from_text("x = Parameter f32[1,1,3]; zero = Const f32[] 0; axes = "
                                       "Const i32[] 2; y = %s; Result(y)",
                                       LAYERS[i]);
        ovr_request *request = request_for(model, NULL);
        Error error;
        bind_input(request, model, 0, "f32[1,1,3] nan 1 2");
        CHECK_OK(ovr_request_run(request, &error));
        if (!isnan(tensor_get_float(ovr_request_output(request, 0), 0)))
            FAIL("%s lost a NaN", LAYERS[i]);
        ovr_request_free(request);
        model_release(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(epilogues_take_one_step),
        cmocka_unit_test(a_tensor_that_others_need_is_not_fused_away),
        cmocka_unit_test(moving_data_costs_no_step),
        cmocka_unit_test(one_graph_runs_on_two_devices),
        cmocka_unit_test(nan_survives_every_kind_of_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
