// What the CPU device makes of compressed weights. The kernel test checks its sums more widely.
#include "kernels/kernels.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[256];
} Steps;

static void note_step(void *user, const ovr_step_report *step) {
    char *text = ((Steps *)user)->text;
    const size_t length = strlen(text);
    snprintf(text + length, sizeof(Steps) - length, "%s%s", length ? ", " : "", step->kernel);
}

// Runs the graph on one input, at every instruction set.
static void check_run(const char *graph, const char *input, const char *kernels) {
    Model *model = model_from_text("%s", graph);
    Error error;
    Tensor tensor;
    CHECK_OK(tensor_from_text(input, &model->arena, &tensor, &error));
    const Tensor *exact = evaluate_graph(model->graph, &tensor, OVR_F64);
    for (int isa = 0; kernels_at(isa); isa++) {
        if (!kernels_can_run(kernels_at(isa)))
            continue;
        const char *config[] = {arena_printf(&model->arena, "CPU_MAX_ISA=%s", kernels_at(isa)->isa),
                                NULL};
        ovr_request *request = request_for(model, &(ovr_options){.config = config});
        Steps steps = {""};
        ovr_request_observe(request, &(ovr_observer){.on_step = note_step, .user = &steps});
        CHECK_OK(ovr_request_set_input(request, 0, &tensor, &error));
        CHECK_OK(ovr_request_run(request, &error));
        assert_string_equal(steps.text, kernels);
        for (int i = 0; i < model->graph->result_count; i++)
            CHECK_OK(tensors_match(ovr_request_output(request, i),
                                   &exact[model->graph->results[i]->outputs[0].id], 1e-5, &error));
        ovr_request_free(request);
    }
    model_release(model);
}

// Constants with different ranges have different values.
#define WEIGHTS(name, type, shape, high)                                                           \
    "q = Const " type "[" shape "] random 0 " high "; q = Convert(q) destination_type=f32;"        \
    "k = Const f32[] 0.01;" name " = Multiply(q, k);"

#define MLP(up_type)                                                                               \
    "x = Parameter f32[?,32];" WEIGHTS("g", "u4", "64,32", "15")                                   \
        WEIGHTS("u", up_type, "64,32",                                                             \
                "14") "up = MatMul(x, u) transpose_b=1; gate = MatMul(x, g) transpose_b=1;"        \
                      "gate = Swish(gate); y = Multiply(gate, up);"

static void a_gated_layer_is_one_step(void **state) {
    (void)state;
    check_run(MLP("u4") "Result(y)", "f32[1,32] random", "gated stream");
    check_run(MLP("u4") "Result(y)", "f32[40,32] random", "gated gemm");
    check_run(MLP("u8") "Result(y)", "f32[1,32] random", "stream, stream, elementwise");
    check_run(MLP("u4") "Result(y); Result(up)", "f32[1,32] random", "stream, stream, elementwise");
}

static void products_of_one_input_are_one_step(void **state) {
    (void)state;
    check_run("x = Parameter f32[?,32]; a = Const f32[32,64] random; b = Const f32[64,32] random;"
              "c = Const f32[64] random; p = MatMul(x, a); q = MatMul(x, b) transpose_b=1;"
              "q = Add(q, c); y = Maximum(p, q); Result(y)",
              "f32[40,32] random", "gemm, elementwise");
}

#define LOOK_UP "i = Parameter i64[?]; axis = Const i32[] 0; e = Gather-8(w, i, axis);"
#define TIED "y = MatMul(e, w) transpose_b=1; Result(y); Result(e)"

static void tables_give_their_rows(void **state) {
    (void)state;
    const char *picks = "i64[9] 0 15 16 47 130 199 -1 -200 200";
    check_run(WEIGHTS("w", "u4", "200,101", "15") LOOK_UP "Result(e)", picks, "look-up");
    check_run("q = Const i8[200,3,37] random -128 127; q = Convert(q) destination_type=f32;"
              "z = Const f32[] -3; k = Const f32[200,3,1] random; to = Const i32[2] 200 -1;"
              "q = Subtract(q, z); q = Multiply(q, k); w = Reshape(q, to) special_zero=0;" LOOK_UP
              "Result(e)",
              picks, "look-up");
    check_run(WEIGHTS("w", "u8", "200,101", "255") LOOK_UP "Result(e)", picks, "look-up");
    check_run(WEIGHTS("w", "i8", "200,101", "127") LOOK_UP TIED, picks, "look-up, gemm");
    check_run(
        "h = Const f16[200,96] random -0.2 0.2; w = Convert(h) destination_type=f32;" LOOK_UP TIED,
        picks, "look-up, stream");
}

// A weight that is zero must not turn a huge activation into rounding error.
static void zero_points_cancel_exactly(void **state) {
    (void)state;
    check_run("x = Parameter f32[1,8]; q = Const u8[8,8] 201; q = Convert(q) destination_type=f32;"
              "z = Const f32[] 201; w = Subtract(q, z); y = MatMul(x, w); Result(y)",
              "f32[1,8] 1e30 3.3 -7e12 0.1 1 2 3 4", "stream");
}

// Through f16, the code would be 0.72314.
static void nf4_is_not_rounded_on_the_way(void **state) {
    (void)state;
    Model *model = model_from_text(
        "x = Parameter f32[1,1]; q = Const nf4[1,8] 0.7229568; h = Convert(q) destination_type=f16;"
        "w = Convert(h) destination_type=f32; y = MatMul(x, w); Result(y)");
    for (int i = 0; i < 2; i++) {
        Error error;
        ovr_request *request = request_for(model, &(ovr_options){.device = i ? "REF" : "CPU"});
        bind_input(request, model, 0, "f32[1,1] 1");
        CHECK_OK(ovr_request_run(request, &error));
        check_tensor(ovr_request_output(request, 0), "f32[1,8] 0.7229568");
        ovr_request_free(request);
    }
    model_release(model);
}

static void nan_and_infinity_propagate(void **state) {
    (void)state;
    check_run("x = Parameter f32[2,8]; q = Const u4[8,8] 3; q = Convert(q) destination_type=f32;"
              "z = Const f32[] 8; w = Subtract(q, z); y = MatMul(x, w); Result(y)",
              "f32[2,8] 1 2 3 nan 5 6 7 8 1 inf 3 4 5 6 7 8", "stream");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gated_layer_is_one_step),
        cmocka_unit_test(products_of_one_input_are_one_step),
        cmocka_unit_test(tables_give_their_rows),
        cmocka_unit_test(zero_points_cancel_exactly),
        cmocka_unit_test(nf4_is_not_rounded_on_the_way),
        cmocka_unit_test(nan_and_infinity_propagate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
