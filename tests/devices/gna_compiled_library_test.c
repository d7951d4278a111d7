// Compiled models on the executor and on libGNA's software device. Skipped where there is none.
#include "devices/gna/part.h"
#include "runtime/compiled.h"
#include "tests/support/gna_networks.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 120, STEPS = 6, RUNS = 4, KINDS = GNA_TRANSPOSITION + 1 };
enum { OURS, THEIRS, SIDES };

// What the trials have reached.
typedef struct {
    int kinds[KINDS], pools, int8_layers, clean_runs, saturating_runs;
} Coverage;

// v0 is the input plus the state, and the last value becomes the state. All are [1, channels, n].
static Model *random_model(uint64_t *seed, bool convolves) {
    static const char *const FORMS[] = {
        "Tanh(v%d)",          "Relu(v%d)",          "Sigmoid(v%d)",  "MatMul(v%d, w)",
        "MatMul(v%d, w)",     "Multiply(v%d, k)",   "Add(v%d, v%d)", "Subtract(v%d, v%d)",
        "Multiply(v%d, v%d)", "Gather(v%d, i, two)"};
    const int channels = 1 + (int)random_below(seed, 10), n = 8 + (int)random_below(seed, 60);
    Arena arena = {0};
    const char *text = arena_printf(
        &arena,
        "x = Parameter f32[1,%d,%d]; w = Const f32[%d,%d] random -0.3 0.3; k = Const f32[%d] "
        "random;"
        "two = Const i32[] 2; i = Const i32[%d] random 0 %d;"
        "h = ReadValue-6() variable_id=h variable_type=f32 variable_shape=1,%d,%d; v0 = Add(x, h)",
        channels, n, n, n, n, n, n - 1, channels, n);
    for (int v = 1; v <= STEPS; v++) {
        const char *form = FORMS[random_below(seed, COUNT_OF(FORMS))];
        text = arena_printf(&arena, "%s; v%d = %s", text, v,
                            arena_printf(&arena, form, v - 1, (int)random_below(seed, v)));
    }
    if (convolves)
        text = arena_printf(
            &arena,
            "%s; f = Const f32[5,%d,3] random;"
            "c = Convolution(v3, f) strides=1 dilations=1 pads_begin=0 pads_end=0; r = Relu(c);"
            "p = MaxPool-1(r) kernel=%d strides=2 pads_begin=0 pads_end=0; Result(p)",
            text, channels, 2 + (int)random_below(seed, 4));
    Model *model = model_from_text("%s; s = Tanh(v%d); a = Assign-6(s) variable_id=h; Result(v%d)",
                                   text, STEPS, STEPS);
    arena_free(&arena);
    return model;
}

static const GnaPart *only_part(const ovr_compiled *compiled) {
    const Node *node = compiled->program->graph->first;
    while (!node_is(node, "GnaNetwork"))
        node = node->next;
    return node->attrs;
}

static void note_primitives(const GnaNetwork *network, Coverage *coverage) {
    for (int i = 0; i < network->primitive_count; i++) {
        coverage->kinds[network->primitives[i].kind]++;
        coverage->pools += network->primitives[i].pooling != GNA_NO_POOLING;
        coverage->int8_layers += network->primitives[i].has_int8_weights;
    }
}

// Floats hide the low bits of a sum, so the networks are also run on their own, over all of their
// memory, which starts as noise up to `amplitude`.
static void compare_memory(const GnaPart *const *parts, int amplitude, uint64_t *seed,
                           Coverage *coverage) {
    const GnaNetwork *network = &parts[OURS]->network;
    const size_t bytes = round_up(network->working_bytes, GNA_ALIGNMENT);
    int16_t *ours = aligned_alloc(GNA_ALIGNMENT, bytes), *theirs = malloc(bytes);
    void *scratch = aligned_alloc(
        GNA_ALIGNMENT, round_up(gna_executor_scratch_bytes(parts[OURS]->executor), GNA_ALIGNMENT));
    int64_t *counts = calloc(network->primitive_count, sizeof *counts), total = 0;
    CHECK(ours && theirs && scratch && counts);
    for (size_t i = 0; i < bytes / sizeof *ours; i++)
        ours[i] = theirs[i] = (int16_t)((int)random_below(seed, 2 * amplitude) - amplitude);
    bool saturated;
    Error error;
    gna_executor_run(parts[OURS]->executor, ours, scratch, counts);
    CHECK_OK(gna_library_run(parts[THEIRS]->library, theirs, &saturated, &error));
    assert_memory_equal(ours, theirs, bytes);
    for (int i = 0; i < network->primitive_count; i++)
        total += counts[i];
    assert_int_equal(total > 0, saturated);
    ++*(saturated ? &coverage->saturating_runs : &coverage->clean_runs);
    free(ours);
    free(theirs);
    free(scratch);
    free(counts);
}

// Each run's input is twice the last, so the later ones pass what calibration saw.
static void compare_outputs(const Model *model, ovr_compiled *const *compiled, Tensor *input,
                            uint64_t *seed) {
    ovr_request *requests[SIDES];
    Error error;
    for (int side = 0; side < SIDES; side++)
        CHECK_OK(ovr_request_create(compiled[side], &requests[side], &error));
    for (int run = 0; run < RUNS; run++) {
        tensor_fill_random(input, -(1 << run), 1 << run, seed);
        for (int side = 0; side < SIDES; side++) {
            CHECK_OK(ovr_request_set_input(requests[side], 0, input, &error));
            CHECK_OK(ovr_request_run(requests[side], &error));
        }
        for (int i = 0; i < model->graph->result_count; i++) {
            const Tensor *ours = ovr_request_output(requests[OURS], i);
            assert_memory_equal(ours->data, ovr_request_output(requests[THEIRS], i)->data,
                                tensor_count(ours) * sizeof(float));
        }
    }
    for (int side = 0; side < SIDES; side++)
        ovr_request_free(requests[side]);
}

static void run_trial(uint64_t trial, Coverage *coverage) {
    uint64_t seed = trial;
    const bool is_2_0 = trial % 2;
    Model *model = random_model(&seed, is_2_0);
    Tensor input = value_tensor(&model->graph->parameters[0]->outputs[0]);
    Error error;
    CHECK_OK(tensor_allocate(&input, &model->arena, &error));
    tensor_fill_random(&input, -1, 1, &seed);
    ovr_compiled *compiled[SIDES];
    const GnaPart *parts[SIDES];
    for (int side = 0; side < SIDES; side++) {
        const char *const config[] = {
            "GNA_STRICT=YES",
            side == OURS ? "GNA_DEVICE_MODE=GNA_SW_EXACT" : "GNA_DEVICE_MODE=GNA_SW",
            is_2_0 ? "GNA_COMPILE_TARGET=GNA_TARGET_2_0" : "GNA_COMPILE_TARGET=GNA_TARGET_3_0",
            trial % 3 ? "GNA_PRECISION=I16" : "GNA_PRECISION=I8",
            trial % 5 ? "GNA_COMPACT_MODE=YES" : "GNA_COMPACT_MODE=NO",
            NULL};
        const ovr_options options = {"GNA", .config = config, .calibration = &input,
                                     .calibration_runs = 1};
        CHECK_OK(ovr_compile(model, &options, &compiled[side], &error));
        parts[side] = only_part(compiled[side]);
    }
    CHECK(parts[OURS]->executor && parts[THEIRS]->library);
    note_primitives(&parts[OURS]->network, coverage);
    compare_outputs(model, compiled, &input, &seed);
    for (int amplitude = 1 << 9; amplitude <= 1 << 15; amplitude *= 8)
        compare_memory(parts, amplitude, &seed, coverage);
    for (int side = 0; side < SIDES; side++)
        ovr_compiled_free(compiled[side]);
    model_release(model);
}

static void compiled_models_give_the_same_bytes(void **state) {
    (void)state;
    if (!gna_library_is_installed())
        skip();
    Coverage coverage = {0};
    for (uint64_t trial = 1; trial <= SEEDS; trial++)
        run_trial(trial, &coverage);
    for (int kind = 0; kind < KINDS; kind++)
        assert_true(coverage.kinds[kind] >= SEEDS / 10);
    assert_true(coverage.pools >= SEEDS / 10 && coverage.int8_layers >= SEEDS / 10);
    assert_true(coverage.clean_runs >= SEEDS / 10 && coverage.saturating_runs >= SEEDS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(compiled_models_give_the_same_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
