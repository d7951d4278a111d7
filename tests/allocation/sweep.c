#include "tests/allocation/sweep.h"

#include "ir_reader/kaldi/reader.h"
#include "ir_reader/reader.h"
#include "ir_reader/writer.h"
#include "tests/allocation/failures.h"
#include "tests/support/testing.h"
#include "transforms/compress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t size;
} Text;

// One use of the library: what it is given, what it makes, and what became of it.
typedef struct Trial {
    Status (*use)(struct Trial *trial);
    const char *path;
    const Model *model;
    const ovr_options *options;
    const Runs *runs;

    Model *read;
    Text xml, bin;
    ovr_compiled *compiled;
    ovr_request *request;

    bool may_retry;
    bool was_told; // that memory ran out
    uint64_t digest;
    Status status;
    Error error;
} Trial;

static bool retries(Trial *trial, Status status) {
    const bool is_first = status == OVR_NO_MEMORY && !trial->was_told;
    trial->was_told |= is_first && strstr(trial->error.message, "out of memory");
    return is_first && trial->may_retry;
}

// Makes the call a second time if the trial allows.
#define ATTEMPT(trial, call)                                                                       \
    TRY(retries(trial, (trial)->status = (call)) ? (call) : (trial)->status)

static void digest(Trial *trial, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        trial->digest = (trial->digest + ((const uint8_t *)bytes)[i] + 1) * 0x100000001B3U;
}

static void digest_tensor(Trial *trial, const Tensor *tensor) {
    digest(trial, tensor->shape.dims, tensor->shape.rank * sizeof(int64_t));
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        if (tensor->type == OVR_STRING) {
            const ovr_string *string = (const ovr_string *)tensor->data + i;
            digest(trial, string->bytes, string->size);
        } else {
            digest(trial, &(double){tensor_get_float(tensor, i)}, sizeof(double));
        }
    }
}

// The C library allocates it, so its freeing must not be counted either.
static void discard(Text *text) {
    void __real_free(void *memory); // NOLINT(bugprone-reserved-identifier)
    __real_free(text->bytes);
    *text = (Text){0};
}

static Status write_model(Trial *trial, const Model *model) {
    discard(&trial->xml);
    discard(&trial->bin);
    FILE *xml = open_memstream(&trial->xml.bytes, &trial->xml.size);
    FILE *bin = open_memstream(&trial->bin.bytes, &trial->bin.size);
    const Status status = ir_write(model, xml, bin, &trial->error);
    fclose(xml);
    fclose(bin);
    if (status == OVR_OK) {
        digest(trial, trial->xml.bytes, trial->xml.size);
        digest(trial, trial->bin.bytes, trial->bin.size);
    }
    return status;
}

// A pass that fails leaves a graph that can only be freed, so this works on a copy.
static Status write_in_both_precisions(Trial *trial) {
    Model copy = *trial->read;
    copy.arena = (Arena){0};
    Status status = graph_clone(trial->read->graph, &copy.arena, &copy.graph, &trial->error);
    if (status == OVR_OK)
        status = widen_to_f32(copy.graph, &trial->error);
    if (status == OVR_OK)
        status = compress_to_f16(copy.graph, &(CompressionReport){0}, &trial->error);
    if (status == OVR_OK)
        status = write_model(trial, &copy);
    arena_free(&copy.arena);
    return status;
}

static uint64_t shapes_digest(const Graph *graph) {
    Trial sums = {0};
    for (const Node *node = graph->first; node; node = node->next)
        for (int i = 0; i < node->output_count; i++)
            digest(&sums, node->outputs[i].shape.dims,
                   max_i64(node->outputs[i].shape.rank, 0) * sizeof(int64_t));
    return sums.digest;
}

// Not every model can take any batch, but one that cannot must stay as it was.
static Status free_the_batch(Trial *trial) {
    const uint64_t before = shapes_digest(trial->read->graph);
    const Status status = ovr_model_set_batch(trial->read, DYNAMIC, &trial->error);
    if (status != OVR_OK && shapes_digest(trial->read->graph) != before)
        return INVALID(&trial->error, "a reshape that failed has changed the model");
    return status == OVR_NO_MEMORY ? status : OVR_OK;
}

static Status use_file(Trial *trial) {
    if (strcmp(strrchr(trial->path, '.'), ".raw") == 0)
        ATTEMPT(trial, kaldi_read_file(trial->path, &trial->read, &trial->error));
    else
        ATTEMPT(trial, ovr_model_read(trial->path, NULL, &trial->read, &trial->error));
    ATTEMPT(trial, free_the_batch(trial));
    ATTEMPT(trial, write_in_both_precisions(trial));
    return OVR_OK;
}

static Status use_rewriting(Trial *trial) {
    ATTEMPT(trial, write_model(trial, trial->model));
    ATTEMPT(trial, ovr_model_read_memory(trial->xml.bytes, trial->xml.size, trial->bin.bytes,
                                         trial->bin.size, &trial->read, &trial->error));
    return OVR_OK;
}

static Status copy_state_onto_itself(Trial *trial) {
    for (int i = 0; i < ovr_request_state_count(trial->request); i++) {
        Tensor state;
        ATTEMPT(trial, ovr_request_get_state(trial->request, i, &state, &trial->error));
        digest_tensor(trial, &state);
        ATTEMPT(trial, ovr_request_set_state(trial->request, i, &state, &trial->error));
    }
    return OVR_OK;
}

static void ignore_activation(void *user, const ovr_activation *activation) {
    (void)user;
    (void)activation;
}

static Status use_inference(Trial *trial) {
    Error *error = &trial->error;
    ATTEMPT(trial, ovr_compile(trial->model, trial->options, &trial->compiled, error));
    ATTEMPT(trial, ovr_request_create(trial->compiled, &trial->request, error));
    for (int run = 0; run < trial->runs->count; run++) {
        if (run > 0 && run + 1 == trial->runs->count)
            ovr_request_observe(trial->request,
                                &(ovr_observer){.on_activation = ignore_activation});
        for (int i = 0; i < ovr_model_input_count(trial->model); i++)
            ATTEMPT(trial,
                    ovr_request_set_input(trial->request, i, &trial->runs->inputs[run][i], error));
        ATTEMPT(trial, ovr_request_run(trial->request, error));
        for (int i = 0; i < ovr_model_output_count(trial->model); i++)
            digest_tensor(trial, ovr_request_output(trial->request, i));
        TRY(copy_state_onto_itself(trial));
    }
    return OVR_OK;
}

static void report(Sweeper *sweeper, const Trial *trial, const char *fault) {
    print_error("%s on %s: %s (\"%s\"), after a failure at\n    %s\n", sweeper->label,
                trial->options ? trial->options->device : "file", fault,
                trial->status == OVR_OK ? "" : trial->error.message, failure_trace());
    sweeper->faults++;
}

// Returns the number of the allocation that failed, or -1.
static int64_t run_trial(Sweeper *sweeper, Trial *trial, FailurePlan plan) {
    const int64_t held = allocations_held();
    trial->may_retry = !plan.is_lasting;
    failures_start(plan);
    trial->status = trial->use(trial);
    ovr_request_free(trial->request);
    ovr_compiled_free(trial->compiled);
    ovr_model_free(trial->read);
    const int64_t failed = failures_stop();
    discard(&trial->xml);
    discard(&trial->bin);
    if (allocations_held() != held)
        report(sweeper, trial, "memory leaks");
    return failed;
}

static Trial undisturbed(Sweeper *sweeper, Trial trial) {
    run_trial(sweeper, &trial, (FailurePlan){.first = INT64_MAX});
    return trial;
}

static void check_recovery(Sweeper *sweeper, const Trial *fresh, int64_t failed,
                           const Trial *expected) {
    Trial retried = *fresh;
    CHECK(run_trial(sweeper, &retried, (FailurePlan){.first = failed}) == failed);
    if (!retried.was_told)
        report(sweeper, &retried, "no lack of memory is reported");
    else if (retried.status != expected->status)
        report(sweeper, &retried, "a second attempt ends otherwise");
    else if (retried.digest != expected->digest &&
             undisturbed(sweeper, *fresh).digest == expected->digest) // it is not random
        report(sweeper, &retried, "a second attempt gives other results");
}

static Status sweep(Sweeper *sweeper, const Trial *fresh, Error *error) {
    Trial expected = {0};
    for (int64_t failed = -1;; sweeper->failures++) {
        Trial abandoned = *fresh;
        failed = run_trial(sweeper, &abandoned,
                           (FailurePlan){failed + 1, !sweeper->is_exhaustive, .is_lasting = true});
        if (failed < 0) {
            *error = abandoned.error;
            return abandoned.status;
        }
        if (!expected.use)
            expected = undisturbed(sweeper, *fresh);
        if (abandoned.status == OVR_NO_MEMORY)
            check_recovery(sweeper, fresh, failed, &expected);
        else
            report(sweeper, &abandoned, "a lasting lack of memory is not reported");
    }
}

Status sweep_file(Sweeper *sweeper, const char *path, Error *error) {
    return sweep(sweeper, &(Trial){use_file, .path = path}, error);
}

Status sweep_rewriting(Sweeper *sweeper, const Model *model, Error *error) {
    return sweep(sweeper, &(Trial){use_rewriting, .model = model}, error);
}

Status sweep_inference(Sweeper *sweeper, const Model *model, const ovr_options *options,
                       const Runs *runs, Error *error) {
    ovr_options alone = *options;
    alone.threads = 1;
    return sweep(sweeper, &(Trial){use_inference, .model = model, .options = &alone, .runs = runs},
                 error);
}
