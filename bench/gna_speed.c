// Times the GNA executor beside libGNA's fastest software mode, on networks of speech models'
// sizes.
#include "core/clock.h"
#include "core/integer.h"
#include "devices/gna/executor.h"
#include "devices/gna/library.h"
#include "tests/support/gna_networks.h"
#include "tests/support/literals.h"
#include "tools/common/cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 5, INPUT_SPREAD = 3000, SUM_SPREAD = 1 << 27 };

typedef struct Settings {
    int milliseconds;
} Settings;

typedef struct Layer {
    int inputs, outputs;
} Layer;

// The first layer, a pair that repeats, and the last, which has no activation.
typedef struct Topology {
    const char *name;
    Layer first, pair[2], last;
    int repeats;
} Topology;

static const Topology TOPOLOGIES[] = {
    {"TDNN-F 512/96", {160, 512}, {{1024, 96}, {192, 512}}, {192, 2256}, 11},
    {"DNN 4x512", {440, 512}, {{512, 512}, {512, 512}}, {512, 1504}, 2},
    {"DNN 4x2048", {440, 2048}, {{2048, 2048}, {2048, 2048}}, {2048, 3424}, 2},
};

// Nearly normal, and never beyond 3.5 times the spread.
static int bell(GnaSample *sample, double spread) {
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (double)random_below(&sample->seed, 1 << 16) / (1 << 16) - 0.5;
    return (int)(sum * sqrt(3) * spread);
}

static GnaOperand bell_values(GnaSample *sample, GnaRegion region, int count, double spread,
                              bool is_int8) {
    const GnaOperand operand = gna_sample_reserve(sample, region, count * (is_int8 ? 1 : 2));
    void *data = gna_sample_address(sample, operand);
    for (int i = 0; i < count; i++) {
        if (is_int8)
            ((int8_t *)data)[i] = (int8_t)bell(sample, spread);
        else
            ((int16_t *)data)[i] = (int16_t)bell(sample, spread);
    }
    return operand;
}

// Scaled as a compiler would, so that sums use most of int32 and none saturates.
static void add_layer(GnaSample *sample, Layer layer, int batch, bool is_int8, bool activates) {
    static const GnaSegment RELU[] = {{INT32_MIN, 0, 0}, {2, 0, 384}};
    const double spread = SUM_SPREAD / (INPUT_SPREAD * sqrt(layer.inputs)), int8_spread = 36;
    GnaPrimitive p = {GNA_AFFINE, .inputs = layer.inputs, .outputs = layer.outputs, .batch = batch,
                      .has_int8_weights = is_int8};
    p.input = bell_values(sample, GNA_WORKING, p.inputs * batch, INPUT_SPREAD, false);
    p.weights = bell_values(sample, GNA_CONSTANT, p.inputs * p.outputs,
                            is_int8 ? int8_spread : spread, is_int8);
    p.biases = gna_sample_reserve(sample, GNA_CONSTANT, p.outputs * sizeof(GnaCompoundBias));
    for (int r = 0; is_int8 && r < p.outputs; r++)
        ((GnaCompoundBias *)gna_sample_address(sample, p.biases))[r].multiplier =
            (uint8_t)(spread / int8_spread);
    if (activates) {
        p.segments = gna_sample_store(sample, GNA_CONSTANT, RELU, sizeof RELU);
        p.segment_count = COUNT_OF(RELU);
    }
    gna_sample_append(sample, p);
}

typedef struct Bench {
    Settings settings;
    GnaSample sample;
    const GnaExecutor *executor;
    Buffer scratch, theirs;
    int64_t saturations[GNA_MOST_PRIMITIVES_2_0];
    GnaLibraryModel *model;
} Bench;

static Status run_ours(Bench *b, Error *error) {
    (void)error;
    gna_executor_run(b->executor, b->sample.working.data, b->scratch.data, b->saturations);
    return OVR_OK;
}

static Status run_theirs(Bench *b, Error *error) {
    bool saturated;
    return gna_library_run(b->model, b->theirs.data, &saturated, error);
}

// Lowers `best` to the mean time of a run in the fastest round, in microseconds.
static Status measure(Bench *b, Status (*run)(Bench *, Error *), double *best, Error *error) {
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now_ms();
        int runs = 0;
        for (; now_ms() - start < (double)b->settings.milliseconds / ROUNDS || !runs; runs++)
            TRY(run(b, error));
        *best = fmin(*best, (now_ms() - start) * 1e3 / runs);
    }
    return OVR_OK;
}

static Status compare(Bench *b, double *ours, double *theirs, Error *error) {
    const GnaNetwork *network = &b->sample.network;
    TRY(gna_executor_prepare(network, &b->sample.arena, &b->executor, error));
    TRY(buffer_reserve(&b->scratch, gna_executor_scratch_bytes(b->executor), error));
    TRY(buffer_reserve(&b->theirs, network->working_bytes, error));
    memcpy(b->theirs.data, b->sample.working.data, network->working_bytes);
    TRY(measure(b, run_ours, ours, error));
    for (GnaLibraryMode mode = GNA_LIBRARY_EXACT; mode <= GNA_LIBRARY_AVX2; mode++) {
        Status status = gna_library_load(network, mode, &b->model, error);
        if (status == OVR_UNSUPPORTED && mode != GNA_LIBRARY_EXACT)
            continue;
        if (status == OVR_OK)
            status = measure(b, run_theirs, theirs, error);
        gna_library_free(b->model);
        TRY(status);
        REQUIRE(memcmp(b->theirs.data, b->sample.working.data, network->working_bytes) == 0, error,
                "the results differ");
    }
    return OVR_OK;
}

static Status report(Settings settings, const Topology *t, bool is_int8, int batch, Error *error) {
    Bench b = {settings};
    add_layer(&b.sample, t->first, batch, is_int8, true);
    for (int i = 0; i < 2 * t->repeats; i++)
        add_layer(&b.sample, t->pair[i % 2], batch, is_int8, true);
    add_layer(&b.sample, t->last, batch, is_int8, false);
    double ours = INFINITY, theirs = INFINITY;
    const Status status = compare(&b, &ours, &theirs, error);
    if (status == OVR_OK)
        printf("| %s | %s | %.1f | %d | %s | %.0f | %.0f | %.2f |\n", t->name,
               is_int8 ? "int8" : "int16", (double)b.sample.network.constant_bytes / 1e6, batch,
               gna_executor_isa(b.executor), ours, theirs, theirs / ours);
    buffer_free(&b.scratch);
    buffer_free(&b.theirs);
    gna_sample_free(&b.sample);
    return status;
}

static Status report_all(Settings settings, Error *error) {
    puts("| Network | Weights | MB | Frames | Kernels | ovrun, us | libGNA, us | Ratio |\n"
         "|---|---|---|---|---|---|---|---|");
    for (int i = 0; i < COUNT_OF(TOPOLOGIES); i++)
        for (int is_int8 = 0; is_int8 <= 1; is_int8++)
            for (int batch = 1; batch <= GNA_MOST_BATCH; batch *= 2)
                TRY(report(settings, &TOPOLOGIES[i], is_int8, batch, error));
    return OVR_OK;
}

int main(int argc, char **argv) {
    static const Option OPTIONS[] = {
        OPTION(Settings, milliseconds, "milliseconds", "N", "time given to each figure (200)"),
        {0}};
    Settings settings = {.milliseconds = 200};
    const Command command = {"gna_speed",
                             "Usage: gna_speed [options]\n"
                             "Times the GNA executor beside libGNA's fastest software mode.\n",
                             "  gna_speed --milliseconds 1000\n",
                             {{"Options", OPTIONS, &settings}}};
    Arena arena = {0};
    Arguments arguments;
    Error error;
    Status status = cli_parse(&command, argc, argv, &arena, &arguments, &error);
    if (status == OVR_OK && !arguments.answered)
        status = report_all(settings, &error);
    arena_free(&arena);
    return cli_finish(command.name, status, &error);
}
