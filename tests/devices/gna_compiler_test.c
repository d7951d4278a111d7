// The GNA device against the reference device.
#include "devices/gna/lowering.h"
#include "devices/gna/part.h"
#include "runtime/compiled.h"
#include "tests/support/body_models.h"
#include "tests/support/evaluation.h"
#include "tests/support/ir_text.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <string.h>

#define CONFIG(...) ((const char *const[]){__VA_ARGS__, NULL})
#define STRICT "GNA_STRICT=YES"

enum { MOST_INPUTS = 4, RUNS = 3 };

typedef struct {
    char layers[256]; // a letter for each kind, in upper case if it has an activation
    int networks;
    int64_t saturations;
} Outcome;

static void count_saturations(void *user, const char *layer, int64_t count) {
    CHECK(layer);
    ((Outcome *)user)->saturations += count;
}

static void spell_layers(const ovr_compiled *compiled, Outcome *outcome) {
    size_t length = 0;
    for (const Node *node = compiled->program->graph->first; node; node = node->next) {
        const GnaPart *part = node_is(node, "GnaNetwork") ? node->attrs : NULL;
        outcome->networks += part != NULL;
        for (const GnaLayer *layer = part ? part->circuit.first : NULL;
             layer && length + 1 < sizeof outcome->layers; layer = layer->next)
            outcome->layers[length++] =
                (layer->function.kind ? "ADVCT" : "advct")[layer->primitive.kind];
    }
}

// Runs a few times on inputs in -1 to 1, and releases the model.
static Outcome compare_on(const char *device, Model *model, const char *const *config,
                          bool calibrates, double tolerance) {
    const int count = model->graph->parameter_count;
    Tensor inputs[RUNS * MOST_INPUTS];
    uint64_t seed = 1;
    Error error;
    for (int i = 0; i < RUNS * count; i++) {
        inputs[i] = value_tensor(&model->graph->parameters[i % count]->outputs[0]);
        CHECK_OK(tensor_allocate(&inputs[i], &model->arena, &error));
        tensor_fill_random(&inputs[i], -1, 1, &seed);
    }
    const ovr_options options[] = {{device, .config = config, .calibration = inputs,
                                    .calibration_runs = calibrates ? RUNS : 0},
                                   {"REF"}};
    ovr_request *requests[2];
    Outcome outcome = {0};
    for (int side = 0; side < 2; side++) {
        ovr_compiled *compiled;
        CHECK_OK(ovr_compile(model, &options[side], &compiled, &error));
        CHECK_OK(ovr_request_create(compiled, &requests[side], &error));
        spell_layers(compiled, &outcome);
        ovr_compiled_free(compiled);
    }
    ovr_request_observe(requests[0],
                        &(ovr_observer){.on_saturation = count_saturations, .user = &outcome});
    for (int run = 0; run < RUNS; run++) {
        for (int side = 0; side < 2; side++) {
            for (int i = 0; i < count; i++)
                CHECK_OK(
                    ovr_request_set_input(requests[side], i, &inputs[run * count + i], &error));
            CHECK_OK(ovr_request_run(requests[side], &error));
        }
        for (int i = 0; i < model->graph->result_count; i++)
            CHECK_OK(tensors_match(ovr_request_output(requests[0], i),
                                   ovr_request_output(requests[1], i), tolerance, &error));
    }
    ovr_request_free(requests[0]);
    ovr_request_free(requests[1]);
    model_release(model);
    return outcome;
}

static Outcome compare(Model *model, const char *const *config, bool calibrates, double tolerance) {
    return compare_on("GNA", model, config, calibrates, tolerance);
}

static void check_graph(const char *text, const char *layers) {
    compare(model_from_text("%s", text), CONFIG("GNA_DEVICE_MODE=GNA_SW_FP32"), false, 1e-5);
    compare(model_from_text("%s", text), CONFIG("GNA_PRECISION=I8", "GNA_COMPACT_MODE=NO"), true,
            0.05);
    const Outcome outcome = compare(model_from_text("%s", text), CONFIG(STRICT), true, 0.01);
    CHECK(outcome.saturations == 0);
    if (layers && strcmp(layers, outcome.layers) != 0)
        FAIL("%s\ngave \"%s\", not \"%s\"", text, outcome.layers, layers);
}

#define DENSE "x = Parameter f32[1,32]; w = Const f32[32,32] random -0.3 0.3; m = MatMul(x, w); "

static void passes_add_the_layers_that_widths_and_aliasing_demand(void **state) {
    (void)state;
    check_graph(DENSE "y = Tanh(m); Result(y)", "A");
    check_graph(DENSE "y = MatMul(m, w); Result(y)", "Aa");
    check_graph(DENSE "y = Tanh(m); z = Sigmoid(m); Result(y); Result(z)", "aDD");
    check_graph(DENSE "r = Relu(m); c = Concat(r, r) axis=1; y = Tanh(c); Result(y)", NULL);
    check_graph(DENSE "c = Concat(m, m) axis=0; y = MatMul(c, w); z = Relu(y); Result(z)", "ActAt");
    check_graph("a = Parameter f32[1,5]; b = Parameter f32[1,41]; c = Concat(a, b) axis=1;"
                "w = Const f32[46,3] random -0.3 0.3; y = MatMul(c, w); Result(y)",
                "AAa");
    check_graph("x = Parameter f32[3,10]; s = Const f32[10] random; t = Const f32[3,1] random;"
                "a = Multiply(x, s); y = Add(a, t); z = Multiply(x, t); Result(y); Result(z)",
                "dd");
    check_graph(DENSE "h = ReadValue-6() variable_id=h variable_type=f32 variable_shape=1,32;"
                      "s = Add(m, h); y = Tanh(s); a = Assign-6(y) variable_id=h; Result(y)",
                "aD");
}

static void convolution_takes_its_pool_and_drops_permutations(void **state) {
    (void)state;
    check_graph("x = Parameter f32[1,20,8]; p = Const i64[3] 0 2 1; t = Transpose(x, p);"
                "w = Const f32[8,8,3] random -0.3 0.3;"
                "c = Convolution(t, w) strides=1 dilations=1 pads_begin=0 pads_end=0; r = Relu(c);"
                "m = MaxPool-1(r) kernel=2 strides=2 pads_begin=0 pads_end=0;"
                "y = Transpose(m, p); Result(y)",
                "V");
}

static void activations_are_fitted(void **state) {
    (void)state;
    static const char *const OPS[] = {"Exp(m)",
                                      "Abs(m)",
                                      "SoftSign(m)",
                                      "SoftPlus(m)",
                                      "PRelu(m, k)",
                                      "Maximum(m, k)",
                                      "Clamp(m) min=-0.2 max=0.3",
                                      "Log(p)",
                                      "Sqrt(p)",
                                      "Power(p, k)"};
    char text[512];
    for (int i = 0; i < COUNT_OF(OPS); i++) {
        snprintf(text, sizeof text,
                 DENSE "k = Const f32[1] 0.25; p = Sigmoid(m); y = %s; Result(y)", OPS[i]);
        check_graph(text, NULL);
    }
    compare(model_from_text(DENSE "y = Tanh(m); Result(y)"), CONFIG("GNA_PWL_MAX_ERROR_PERCENT=1"),
            true, 0.011);
}

static void odd_windows_and_slices_are_aligned(void **state) {
    (void)state;
    static const int SIZES[] = {1, 8, 32, 40, 45, 64, 168};
    enum { KINDS = COUNT_OF(SIZES) };
    char text[512];
    for (int i = 0; i < KINDS * KINDS * KINDS; i++) {
        snprintf(text, sizeof text,
                 "a = Parameter f32[%d]; b = Parameter f32[%d]; c = Parameter f32[%d]; r = Abs(b);"
                 "j = Concat(a, r, c) axis=0; k = Concat(r, j, a) axis=0;"
                 "y = Multiply(j, j); z = Abs(k); Result(y); Result(z)",
                 SIZES[i % KINDS], SIZES[i / KINDS % KINDS], SIZES[i / KINDS / KINDS]);
        check_graph(text, NULL);
    }
    check_graph("x = Parameter f32[1,3,1,23]; w = Const f32[5,3,1,3] random -0.3 0.3;"
                "c = Convolution(x, w) strides=1,2 dilations=1,2 pads_begin=0,2 pads_end=0,1;"
                "b = Const f32[1,5,1,1] random; s = Add(c, b); v = Const f32[2,5,1,2] random;"
                "y = Convolution(s, v) strides=1,1 dilations=1,1 pads_begin=0,0 pads_end=0,0; "
                "Result(y); Result(s)",
                "VAV");
    check_graph("x = Parameter f32[1,3,14]; y = MaxPool-1(x) kernel=3 strides=2 pads_begin=0 "
                "pads_end=0; Result(y)",
                "V");
    check_graph(
        DENSE
        "k = Const i64[1] 5; e = Const i64[1] 27; one = Const i64[1] 1; s = Slice(m, k, e, one, "
        "one);"
        "f = Const f32[1,3] random; c = Concat(f, s, x, m) axis=1; y = Multiply(c, c); Result(y)",
        NULL);
}

static void an_output_is_not_fused_away(void **state) {
    (void)state;
    static const char *const OPS[] = {"Add", "Subtract", "Multiply"};
    static const int SIZES[] = {32, 64, 80, 100};
    for (int op = 0; op < COUNT_OF(OPS); op++) {
        for (int i = 0; i < COUNT_OF(SIZES); i++) {
            Model *model = model_from_text("a = Parameter f32[1,%d]; b = Parameter f32[1,%d];"
                                           "s = %s(a, b); y = Tanh(s); Result(s); Result(y)",
                                           SIZES[i], SIZES[i], OPS[op]);
            compare_on("CPU", model_retain(model), NULL, false, 1e-5);
            compare(model, CONFIG(STRICT, "GNA_SCALE_FACTOR_0=1638.4", "GNA_SCALE_FACTOR_1=1638.4"),
                    false, 0.01);
        }
    }
}

static void cells_are_unrolled(void **state) {
    (void)state;
    check_graph(
        "x = Parameter f32[1,20]; h = Parameter f32[1,10]; c = Parameter f32[1,10];"
        "w = Const f32[40,20] random; r = Const f32[40,10] random; b = Const f32[40] random;"
        "y, z = LSTMCell-4(x, h, c, w, r, b) hidden_size=10; Result(y); Result(z)",
        NULL);
    check_graph("x = Parameter f32[2,20]; h = Parameter f32[2,10]; w = Const f32[30,20] random;"
                "r = Const f32[30,10] random; b = Const f32[30] random;"
                "y = GRUCell-3(x, h, w, r, b) hidden_size=10; Result(y)",
                NULL);
}

static void full_sequences_are_unrolled(void **state) {
    (void)state;
    check_graph("x = Parameter f32[2,3,5]; h = Parameter f32[2,2,4]; c = Parameter f32[2,2,4];"
                "n = Const i32[2] 3 3; w = Const f32[2,16,5] random; r = Const f32[2,16,4] random;"
                "b = Const f32[2,16] random; y, p, q = LSTMSequence-5(x, h, c, n, w, r, b) "
                "hidden_size=4 direction=bidirectional; Result(y); Result(p); Result(q)",
                NULL);
    check_graph("x = Parameter f32[1,4,5]; h = Parameter f32[1,1,4]; n = Const i32[1] 4;"
                "w = Const f32[1,12,5] random; r = Const f32[1,12,4] random;"
                "b = Const f32[1,16] random; y, p = GRUSequence-5(x, h, n, w, r, b) hidden_size=4 "
                "direction=reverse linear_before_reset=true; Result(y); Result(p)",
                NULL);
    static const char RNN[] =
        "x = Parameter f32[1,4,5]; h = Parameter f32[1,1,4]; n = Const i32[1] %d;"
        "w = Const f32[1,4,5] random; r = Const f32[1,4,4] random; b = Const f32[1,4] random;"
        "y, p = RNNSequence-5(x, h, n, w, r, b) hidden_size=4 direction=forward activations=relu "
        "clip=0.5; Result(y); Result(p)";
    assert_int_equal(compare(model_from_text(RNN, 4), CONFIG(STRICT), true, 0.01).networks, 1);
    assert_int_equal(compare(model_from_text(RNN, 3), NULL, true, 1e-5).networks, 0);
}

// h = tanh(x[t] - h), from the last t to the first.
static void loops_are_unrolled(void **state) {
    (void)state;
    // clang-format off
    static const char XML[] = NET(11,
        PARAMETER(0, "x", "f32", "4,10") PARAMETER(1, "h", "f32", "1,10")
        LAYER(2, "loop", "TensorIterator", "opset1",
              TWO_INPUTS "<output><port id='8'/><port id='9'/></output><port_map>"
              "<input external_port_id='0' internal_layer_id='0' axis='0' start='-1' end='0' stride='-1'/>"
              "<input external_port_id='1' internal_layer_id='1'/>"
              "<output external_port_id='8' internal_layer_id='4'/>"
              "<output external_port_id='9' internal_layer_id='4' axis='0' start='-1' end='0' stride='-1'/>"
              "</port_map><back_edges><edge from-layer='4' to-layer='1'/></back_edges><body><layers>"
              PARAMETER(0, "row", "f32", "1,10") PARAMETER(1, "last", "f32", "1,10")
              LAYER(2, "minus", "Subtract", "opset1", TWO_INPUTS ONE_OUTPUT)
              LAYER(3, "tanh", "Tanh", "opset1", ONE_INPUT ONE_OUTPUT) RESULT(4) "</layers><edges>"
              EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0) EDGE(3, 4, 0) "</edges></body>")
        RESULT(3) RESULT(4),
        EDGE(0, 2, 0) EDGE(1, 2, 1) EDGE(2, 3, 0) EDGE_FROM(2, 8, 4, 0), "");
    // clang-format on
    assert_string_equal(compare(model_from_xml(XML, NULL, 0), CONFIG(STRICT), true, 0.01).layers,
                        "dDdDdDdD");
}

static void random_graphs_match_the_reference(void **state) {
    (void)state;
    static const char *const STEPS[] = {
        "Tanh(v%d)",          "Relu(v%d)",          "Sigmoid(v%d)",
        "MatMul(v%d, w)",     "Multiply(v%d, k)",   "Add(v%d, v%d)",
        "Subtract(v%d, v%d)", "Multiply(v%d, v%d)", "Gather(v%d, i, one)"};
    for (uint64_t trial = 1; trial <= 40; trial++) {
        uint64_t seed = trial;
        const int rows = 1 + (int)random_below(&seed, 10), n = 1 + (int)random_below(&seed, 70);
        Arena arena = {0};
        const char *text = arena_printf(&arena,
                                        "v0 = Parameter f32[%d,%d]; w = Const f32[%d,%d] random "
                                        "-0.2 0.2; k = Const f32[%d] random;"
                                        "one = Const i32[] 1; i = Const i32[%d] random 0 %d",
                                        rows, n, n, n, n, n, n - 1);
        for (int v = 1; v <= 8; v++) {
            const char *step = STEPS[random_below(&seed, COUNT_OF(STEPS))];
            text = arena_printf(&arena, "%s; v%d = %s", text, v,
                                arena_printf(&arena, step, v - 1, (int)random_below(&seed, v)));
        }
        check_graph(arena_printf(&arena, "%s; Result(v8); Result(v4)", text), NULL);
        arena_free(&arena);
    }
}

static void what_gna_lacks_goes_to_the_cpu_or_is_refused(void **state) {
    (void)state;
    Model *model = model_from_text(DENSE "s = Softmax(m) axis=1; y = MatMul(s, w); Result(y)");
    ovr_compiled *compiled;
    Error error;
    CHECK_ERROR(
        ovr_compile(model, &(ovr_options){"GNA", .config = CONFIG(STRICT)}, &compiled, &error),
        "GNA cannot run it");
    CHECK_ERROR(ovr_compile(model, &(ovr_options){"GNA", .config = CONFIG("GNA_PRECISION=I4")},
                            &compiled, &error),
                "I16, I8");
    CHECK_OK(ovr_compile(model, &(ovr_options){"GNA"}, &compiled, &error));
    assert_string_equal(ovr_compiled_assignment(compiled, 0)->device, "GNA");
    assert_string_equal(ovr_compiled_assignment(compiled, 1)->device, "CPU");
    ovr_compiled_free(compiled);
    compare(model, NULL, true, 0.01);
}

static void gna_3_0_leaves_windows_to_the_cpu(void **state) {
    (void)state;
    Model *model =
        model_from_text("x = Parameter f32[1,8,20]; w = Const f32[8,8,3] random -0.3 0.3;"
                        "c = Convolution(x, w) strides=1 dilations=1 pads_begin=0 pads_end=0; y = "
                        "Tanh(c); Result(y)");
    const char *target = "GNA_COMPILE_TARGET=GNA_TARGET_3_0";
    ovr_compiled *compiled;
    Error error;
    CHECK_ERROR(ovr_compile(model, &(ovr_options){"GNA", .config = CONFIG(target, STRICT)},
                            &compiled, &error),
                "need GNA_TARGET_2_0");
    assert_string_equal(compare(model, CONFIG(target), true, 0.01).layers, "D");
}

// Each product takes hundreds of layers, for its batches of eight rows.
static void a_long_run_is_cut_into_networks(void **state) {
    (void)state;
    static const char TEXT[] =
        "x = Parameter f32[%d,8]; w = Const f32[8,8] random -0.5 0.5; a = MatMul(x, w);"
        "b = MatMul(a, w); c = MatMul(b, w); d = MatMul(c, w); e = MatMul(d, w); f = MatMul(e, w);"
        "g = MatMul(f, w); h = MatMul(g, w); y = MatMul(h, w); Result(y); Result(b)";
    assert_int_equal(compare(model_from_text(TEXT, 16), CONFIG(STRICT), true, 0.01).networks, 1);
    assert_true(compare(model_from_text(TEXT, 2048), CONFIG(STRICT), true, 0.01).networks > 1);
    assert_int_equal(compare(model_from_text(TEXT, 8000), NULL, true, 1e-5).networks, 0);
}

static void floats_keep_nan_to_its_own_element(void **state) {
    (void)state;
    compare(model_from_text(
                "x = Parameter f32[3,5]; r = Sqrt(x); l = Log(x); c = Concat(r, x, l) axis=1;"
                "y = Abs(c); Result(y); Result(r)"),
            CONFIG(STRICT, "GNA_DEVICE_MODE=GNA_SW_FP32"), false, 1e-5);
    compare(model_from_text("x = Parameter f32[1,1,16]; r = Sqrt(x); w = Const f32[2,1,2] 1;"
                            "y = Convolution(r, w); Result(y)"),
            CONFIG(STRICT, "GNA_DEVICE_MODE=GNA_SW_FP32"), false, 1e-5);
}

static void saturation_is_counted(void **state) {
    (void)state;
    CHECK(compare(model_from_text(DENSE "Result(m)"), CONFIG("GNA_SCALE_FACTOR=1e5"), false, 10)
              .saturations > 0);
}

// Makes a pass through `body` for each row of x, and carries h from each to the next.
static Model *over_rows(const char *parameters, Model *body) {
    const PortMap rows = {0, 0, true, 0, 0, -1, 1, 1};
    return around(parameters, "TensorIterator", &body,
                  &(Body){INPUTS(rows, {1, 1}), OUTPUTS({0, 0}), CARRIES(0, 1), NO_COUNTER}, 1);
}

// Releases the model.
static int compiled_node_count(Model *model) {
    ovr_compiled *compiled;
    Error error;
    CHECK_OK(ovr_compile(model, &(ovr_options){"GNA"}, &compiled, &error));
    const int count = compiled->program->graph->node_ids;
    ovr_compiled_free(compiled);
    model_release(model);
    return count;
}

static void a_loop_that_is_too_large_stays_a_loop(void **state) {
    (void)state;
    enum { FEW = 10 };
    // 2,000 copies of the outer body are within the limit on nodes, but not with the inner one.
    Model *inner = model_from_text("x = Parameter f32[1,1]; h = Parameter f32[1,1]; a = Add(x, h);"
                                   "b = Abs(a); c = Abs(b); d = Abs(c); e = Abs(d); f = Abs(e);"
                                   "g = Abs(f); i = Abs(g); j = Abs(i); k = Abs(j); Result(k)");
    Model *outer = over_rows("x = Parameter f32[1,1]; h = Parameter f32[1,1]", inner);
    assert_in_range(
        compiled_node_count(over_rows("x = Parameter f32[2000,1]; h = Parameter f32[1,1]", outer)),
        1, FEW);
    Model *wide = model_from_text("x = Parameter f32[1,1]; h = Parameter f32[1,60000];"
                                  "y = Add(x, h); Result(y)");
    assert_in_range(compiled_node_count(
                        over_rows("x = Parameter f32[2000,1]; h = Parameter f32[1,60000]", wide)),
                    1, FEW);
}

static void a_scale_factor_is_for_the_input_alone(void **state) {
    (void)state;
    // Input 0 is the condition. At its scale, the branch's first parameter would clip at 0.03.
    Model *branches[2];
    for (int i = 0; i < 2; i++)
        branches[i] = model_from_text("x = Parameter f32[8]; y = Relu(x); Result(y)");
    const Body body = {INPUTS({1, 0}), OUTPUTS({0, 0}), NO_COUNTER};
    Model *model = around("c = Parameter boolean[]; x = Parameter f32[8]", "If", branches,
                          (Body[]){body, body}, 2);
    CHECK(compare(model, CONFIG("GNA_SCALE_FACTOR_0=1e6"), true, 0.01).saturations == 0);
}

static void compiling_and_running_count_as_work(void **state) {
    (void)state;
    // It has 65,536 weights, and a run makes 64 times as many multiplications.
    Model *model = model_from_text("x = Parameter f32[64,256]; w = Const f32[256,256] 1;"
                                   "y = MatMul(x, w); Result(y)");
    ovr_compiled *compiled;
    Error error;
    CHECK_ERROR(ovr_compile(model, &(ovr_options){"GNA", .config = CONFIG("WORK_LIMIT=6e4")},
                            &compiled, &error),
                "compiling for GNA needs more work");
    ovr_request *request =
        request_for(model, &(ovr_options){"GNA", .config = CONFIG("WORK_LIMIT=4e6")});
    bind_input(request, model, 0, "f32[64,256] 1");
    CHECK_ERROR(ovr_request_run(request, &error), "WORK_LIMIT");
    ovr_request_free(request);
    model_release(model);
}

static void a_matrix_that_gna_cannot_hold_is_not_claimed(void **state) {
    (void)state;
    Model *model = model_from_text("x = Parameter f32[1,12000]; w = Parameter f32[12000,12000];"
                                   "k = Const f32[1,1] 1; y = MatMul(x, w); Result(y)");
    // A constant of that shape, whose elements nothing reads.
    Node *product = graph_node_named(model->graph, "y");
    Value *weights = graph_node_named(model->graph, "k")->outputs;
    weights->shape = product->inputs[1]->shape;
    node_replace_input(product, 1, weights);
    assert_string_equal(gna_objection(product, GNA_2_0), "its weights do not fit in GNA's memory");
    model_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_add_the_layers_that_widths_and_aliasing_demand),
        cmocka_unit_test(convolution_takes_its_pool_and_drops_permutations),
        cmocka_unit_test(activations_are_fitted),
        cmocka_unit_test(odd_windows_and_slices_are_aligned),
        cmocka_unit_test(an_output_is_not_fused_away),
        cmocka_unit_test(cells_are_unrolled),
        cmocka_unit_test(full_sequences_are_unrolled),
        cmocka_unit_test(loops_are_unrolled),
        cmocka_unit_test(random_graphs_match_the_reference),
        cmocka_unit_test(what_gna_lacks_goes_to_the_cpu_or_is_refused),
        cmocka_unit_test(gna_3_0_leaves_windows_to_the_cpu),
        cmocka_unit_test(a_long_run_is_cut_into_networks),
        cmocka_unit_test(floats_keep_nan_to_its_own_element),
        cmocka_unit_test(saturation_is_counted),
        cmocka_unit_test(a_loop_that_is_too_large_stays_a_loop),
        cmocka_unit_test(a_scale_factor_is_for_the_input_alone),
        cmocka_unit_test(compiling_and_running_count_as_work),
        cmocka_unit_test(a_matrix_that_gna_cannot_hold_is_not_claimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
