// Holds every kernel table that this machine can run to the ops' own evaluation in f64.
//
// usage: kernels_test [GRAPHS_OF_EACH_KIND [KIND]]
#include "core/text.h"
#include "tests/kernels/accuracy.h"
#include "tests/kernels/layers.h"
#include "tests/support/checks.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    double tolerance;
} Precision;

// How exact the fast one is, is for devices/fast_test.c to say.
static const Precision F32 = {"f32", 2e-5}, FAST = {"fast", 3e-3};

typedef struct {
    const LayerKind *kind;
    const Precision *precision;
    bool was_used[COUNT_OF((LayerKind){0}.kernels)];
    Script script;
    Model *model;
    Tensor *inputs;
    const Tensor *expected; // by value id
} Trial;

static void note_kernel(void *user, const ovr_step_report *step) {
    Trial *trial = user;
    if (strcmp(step->kernel, "reference") == 0)
        FAIL("%s fell back in: %s", step->op, trial->script.text);
    for (int i = 0; i < COUNT_OF(trial->was_used) && trial->kind->kernels[i]; i++)
        trial->was_used[i] |= strcmp(step->kernel, trial->kind->kernels[i]) == 0;
}

static void prepare(Trial *trial, uint64_t seed) {
    trial->script = (Script){.seed = seed};
    trial->kind->write(&trial->script);
    trial->model = model_from_text("%s", trial->script.text);
    const Graph *graph = trial->model->graph;
    trial->inputs = ARENA_NEW(graph->arena, Tensor, graph->parameter_count);
    for (int i = 0; i < graph->parameter_count; i++) {
        Error error;
        trial->inputs[i] = value_tensor(&graph->parameters[i]->outputs[0]);
        CHECK_OK(tensor_allocate(&trial->inputs[i], graph->arena, &error));
        tensor_fill_random(&trial->inputs[i], -1, 1, &seed);
    }
    trial->expected = evaluate_graph(graph, trial->inputs, OVR_F64);
}

static ovr_request *run(Trial *trial, const char *isa, int threads, bool is_observed) {
    const char *widening = is_observed ? "CPU_WIDEN_IN_REGISTERS=YES" : "CPU_WIDEN_IN_REGISTERS=NO";
    const char *config[] = {arena_printf(&trial->model->arena, "CPU_MAX_ISA=%s", isa), widening,
                            "CPU_CROSSED_PRODUCTS=YES", NULL};
    ovr_request *request = request_for(
        trial->model,
        &(ovr_options){.precision = trial->precision->name, .threads = threads, .config = config});
    Error error;
    for (int i = 0; i < trial->model->graph->parameter_count; i++)
        CHECK_OK(ovr_request_set_input(request, i, &trial->inputs[i], &error));
    ovr_request_observe(
        request, is_observed ? &(ovr_observer){.on_step = note_kernel, .user = trial} : NULL);
    CHECK_OK(ovr_request_run(request, &error));
    return request;
}

// Neither the number of threads nor where weights are widened may change a bit.
static void check_table(Trial *trial, const char *isa, int threads) {
    ovr_request *alone = run(trial, isa, 1, true);
    ovr_request *together = run(trial, isa, threads, false);
    const Graph *graph = trial->model->graph;
    for (int i = 0; i < graph->result_count; i++) {
        Error error;
        const Tensor *output = ovr_request_output(alone, i);
        if (tensors_match(output, &trial->expected[graph->results[i]->outputs[0].id],
                          trial->precision->tolerance, &error) != OVR_OK)
            FAIL("%s: output %d: %s, in: %s", isa, i, error.message, trial->script.text);
        if (memcmp(output->data, ovr_request_output(together, i)->data, tensor_bytes(output)) != 0)
            FAIL("%s: output %d differs with %d threads, in: %s", isa, i, threads,
                 trial->script.text);
    }
    ovr_request_free(alone);
    ovr_request_free(together);
}

static void check_kind(const LayerKind *kind, int64_t graphs) {
    Trial trial = {.kind = kind};
    for (int64_t seed = 0; seed < graphs; seed++) {
        prepare(&trial, seed);
        for (int i = 0; kernels_at(i); i++) {
            if (!kernels_can_run(kernels_at(i)))
                continue;
            trial.precision = &F32;
            check_table(&trial, kernels_at(i)->isa, seed % 8 ? 2 : 5);
            trial.precision = &FAST;
            if (seed % 3 == 0 && kernels_can_pair(kernels_at(i)))
                check_table(&trial, kernels_at(i)->isa, 2);
        }
        model_release(trial.model);
    }
    for (int i = 0; i < COUNT_OF(trial.was_used) && kind->kernels[i]; i++)
        if (!trial.was_used[i])
            FAIL("no %s graph used the kernel \"%s\"", kind->name, kind->kernels[i]);
    printf("%s: %d graphs agree\n", kind->name, (int)graphs);
}

int main(int argc, char **argv) {
    int64_t graphs = 60;
    CHECK(argc == 1 || text_take_int((const char **)&argv[1], &graphs));
    for (int i = 0; kernels_at(i); i++) {
        const Kernels *kernels = kernels_at(i);
        printf("%s: %s\n", kernels->isa,
               kernels_can_run(kernels) ? "testing" : "SKIPPED, as this processor lacks it");
        if (kernels_can_run(kernels)) {
            check_activation_accuracy(kernels);
            check_every_half(kernels);
            check_special_values(kernels);
        }
    }
    const LayerKind *kind;
    for (int i = 0; (kind = layer_kind_at(i)); i++)
        if (argc < 3 || strcmp(argv[2], kind->name) == 0)
            check_kind(kind, graphs);
    return 0;
}
