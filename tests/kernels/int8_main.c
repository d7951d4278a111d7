// Holds the kernels for codes to the plain evaluation of their ops, bit for bit, and the lowered
// graph to the one that was read.
//
// usage: int8_test [GRAPHS]
#include "core/text.h"
#include "kernels/int8/kernels.h"
#include "tests/kernels/quantized.h"
#include "tests/support/checks.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const KERNELS[] = {"int8 gemm", "int8 narrow gemm", "int8 depthwise",
                                      "int8 pool", "int8 resize",      "rescale",
                                      "pad"};

typedef struct {
    Script script;
    Model *model;
    Tensor input;
    int uses[COUNT_OF(KERNELS)];
    int inexact_graphs;
} Trial;

static void note_kernel(void *user, const ovr_step_report *step) {
    Trial *trial = user;
    if (strcmp(step->kernel, "reference") == 0 &&
        (strstr(step->op, "Convolution") || strstr(step->op, "MatMul") ||
         strcmp(step->op, "Quantize") == 0 || strcmp(step->op, "Rescale") == 0))
        FAIL("%s fell back in: %s", step->op, trial->script.text);
    for (int i = 0; i < COUNT_OF(KERNELS); i++)
        trial->uses[i] += strcmp(step->kernel, KERNELS[i]) == 0;
}

// One thread is observed, which also runs joined steps apart.
static ovr_request *run(Trial *trial, const char *isa, int threads, bool uses_kernels) {
    const char *config[] = {arena_printf(&trial->model->arena, "CPU_MAX_ISA=%s", isa),
                            uses_kernels ? NULL : "CPU_INT8_KERNELS=NO", NULL};
    ovr_request *request =
        request_for(trial->model, &(ovr_options){.threads = threads, .config = config});
    Error error;
    if (uses_kernels && threads == 1)
        ovr_request_observe(request, &(ovr_observer){.on_step = note_kernel, .user = trial});
    CHECK_OK(ovr_request_set_input(request, 0, &trial->input, &error));
    CHECK_OK(ovr_request_run(request, &error));
    return request;
}

static void check_table(Trial *trial, const char *isa, int threads) {
    // These resize in floats, whose rounding follows the layout. Only the threads are compared.
    const bool blends =
        strstr(trial->script.text, "mode=linear") || strstr(trial->script.text, "mode=cubic");
    ovr_request *plain = run(trial, isa, 1, blends);
    for (int count = 1; count <= threads; count += threads - 1) {
        ovr_request *request = run(trial, isa, count, true);
        Error error;
        if (tensors_match(ovr_request_output(request, 0), ovr_request_output(plain, 0), 0,
                          &error) != OVR_OK)
            FAIL("%s, %d threads: %s, in: %s", isa, count, error.message, trial->script.text);
        ovr_request_free(request);
    }
    ovr_request_free(plain);
}

// A value that lies within rounding of a tie may land on either level, and later layers pass that
// on. So a few graphs may be off, each by less than the levels themselves put it.
static void check_meaning(Trial *trial) {
    const Graph *graph = trial->model->graph;
    const Tensor *expected =
        &evaluate_graph(graph, &trial->input, OVR_F64)[graph->results[0]->outputs[0].id];
    ovr_request *request = run(trial, "", 1, true);
    const Tensor *output = ovr_request_output(request, 0);
    Error error;
    trial->inexact_graphs += tensors_match(output, expected, 1e-5, &error) != OVR_OK;
    double squares = 0;
    for (int64_t i = 0; i < tensor_count(expected); i++)
        squares += pow(tensor_get_float(output, i) - tensor_get_float(expected, i), 2);
    if (!(sqrt(squares / (double)tensor_count(expected)) < 0.01))
        FAIL("the graph has changed its meaning: %s, in: %s", error.message, trial->script.text);
    ovr_request_free(request);
}

static void check_graph(Trial *trial, uint64_t seed) {
    const int threads = seed % 4 ? 2 : 5;
    trial->script = (Script){.seed = seed};
    write_quantized_network(&trial->script);
    trial->model = model_from_text("%s", trial->script.text);
    trial->input = value_tensor(&trial->model->graph->parameters[0]->outputs[0]);
    Error error;
    CHECK_OK(tensor_allocate(&trial->input, &trial->model->arena, &error));
    tensor_fill_random(&trial->input, -2, 2, &seed);
    check_meaning(trial);
    for (int i = 0; int8_kernels_at(i); i++)
        if (int8_kernels_can_run(int8_kernels_at(i)))
            check_table(trial, int8_kernels_at(i)->isa, threads);
    model_release(trial->model);
}

int main(int argc, char **argv) {
    enum { MOST_INEXACT_PERCENT = 10 };
    int64_t graphs = 150;
    CHECK(argc == 1 || text_take_int((const char **)&argv[1], &graphs));
    for (int i = 0; int8_kernels_at(i); i++)
        printf("%s: %s\n", int8_kernels_at(i)->isa,
               int8_kernels_can_run(int8_kernels_at(i)) ? "testing"
                                                        : "SKIPPED, as this processor lacks it");
    Trial trial = {0};
    for (int64_t seed = 0; seed < graphs; seed++)
        check_graph(&trial, seed);
    for (int i = 0; i < COUNT_OF(KERNELS); i++)
        if (!trial.uses[i])
            FAIL("no graph used the kernel \"%s\"", KERNELS[i]);
    printf("%d graphs agree; %d have a near tie\n", (int)graphs, trial.inexact_graphs);
    CHECK(100 * trial.inexact_graphs <= MOST_INEXACT_PERCENT * graphs);
    return 0;
}
