// How the time to read, compile, first run and write a model grows with its number of layers.
//
//     scaling [DEVICE [LAYERS [FORM]]]
//
// Times each form of model at LAYERS (50000) and at a tenth of that. Linear growth gives a ratio of
// 10, or somewhat more as the model outgrows the caches; quadratic growth gives 100. FORM is a
// row's number, from 0.
#include "core/clock.h"
#include "ir_reader/writer.h"
#include "tests/support/large_models.h"

#include <stdlib.h>
#include <string.h>

enum { READ, COMPILE, RUN, WRITE, STAGES };

typedef struct {
    ovr_model *model;
    ovr_compiled *compiled;
    ovr_request *request;
    FILE *sink;
    double ends[STAGES];
} Timing;

static Status go_through_stages(const LargeModel *files, const char *device, Timing *timing,
                                Error *error) {
    double sum;
    REQUIRE(timing->sink, error, "cannot open /dev/null");
    TRY(ovr_model_read_memory(files->xml, files->xml_size, files->weights, files->weights_size,
                              &timing->model, error));
    timing->ends[READ] = seconds_now();
    TRY(ovr_compile(timing->model, &(ovr_options){device, .threads = 1}, &timing->compiled, error));
    timing->ends[COMPILE] = seconds_now();
    TRY(ovr_request_create(timing->compiled, &timing->request, error));
    TRY(large_model_run(timing->model, timing->request, &sum, error));
    timing->ends[RUN] = seconds_now();
    TRY(ir_write(timing->model, timing->sink, timing->sink, error));
    timing->ends[WRITE] = seconds_now();
    return OVR_OK;
}

static Status time_stages(const LargeModel *files, const char *device, double *seconds,
                          Error *error) {
    Timing timing = {.sink = fopen("/dev/null", "we")};
    const double start = seconds_now();
    const Status status = go_through_stages(files, device, &timing, error);
    for (int stage = 0; stage < STAGES; stage++)
        seconds[stage] = timing.ends[stage] - (stage ? timing.ends[stage - 1] : start);
    ovr_request_free(timing.request);
    ovr_compiled_free(timing.compiled);
    ovr_model_free(timing.model);
    if (timing.sink)
        fclose(timing.sink);
    return status;
}

static bool print_form(int form, const char *device, int layers) {
    LargeModel small = large_model_make(form, layers / 10), large = large_model_make(form, layers);
    double before[STAGES], after[STAGES];
    Error error;
    const bool worked = time_stages(&small, device, before, &error) == OVR_OK &&
                        time_stages(&large, device, after, &error) == OVR_OK;
    printf("| %-18s |", large.form);
    for (int stage = 0; worked && stage < STAGES; stage++)
        printf(" %7.1f (%4.1f) |", after[stage] * 1e3, after[stage] / before[stage]);
    printf("%s\n", worked ? "" : error.message);
    fflush(stdout);
    large_model_free(&small);
    large_model_free(&large);
    return worked;
}

int main(int count, char **arguments) {
    const char *device = count > 1 ? arguments[1] : "CPU";
    const int layers = count > 2 ? atoi(arguments[2]) : 50000;
    if (layers < 100) {
        fputs("usage: scaling [DEVICE [LAYERS [FORM]]], with at least 100 layers\n", stderr);
        return 2;
    }
    printf("%s: milliseconds for %d layers, and their ratio to those for %d\n\n"
           "| form | read | compile | first run | write |\n| --- | --- | --- | --- | --- |\n",
           device, layers, layers / 10);
    bool worked = true;
    for (int form = 0; form < LARGE_FORM_COUNT; form++)
        if (count <= 3 || form == atoi(arguments[3]))
            worked &= print_form(form, device, layers);
    return !worked;
}
