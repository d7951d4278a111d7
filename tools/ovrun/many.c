// Each worker takes a file from decoding to saving, with a request of its own. So one file is
// decoded while another is inferred, and no thread ever waits for another.
#include "tools/ovrun/many.h"

#include "core/clock.h"
#include "core/parallel.h"
#include "tools/common/interruption.h"
#include "tools/ovrun/journal.h"
#include "tools/ovrun/report.h"
#include "tools/ovrun/saturation.h"
#include "tools/ovrun/saving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// What the workers share. Only the journal changes.
typedef struct {
    const SeriesSet *series;
    const Input *fixed_inputs;
    Labels labels;
    Destinations patterns;
    bool as_json;
    Journal journal;
} Task;

typedef struct {
    Task *task;
    Run run; // with an arena for one file at a time
    pthread_t thread;
    bool must_stop; // the last failure would befall the other files too
} Worker;

static const SeriesFile *file_at(const Task *task, int index) {
    return &task->series->items->files[index];
}

static Status load_inputs(const Task *task, int index, Run *run, Error *error) {
    const int count = ovr_model_input_count(run->model);
    run->inputs = arena_copy(&run->arena, task->fixed_inputs, count, sizeof(Input));
    REQUIRE_MEMORY(run->inputs, error);
    TRY(series_select(task->series, index, run->inputs, error));
    for (int i = 0; i < task->series->count; i++) {
        const int input = task->series->items[i].input;
        TRY(input_load(run->model, input, &run->options.image, &run->arena, &run->inputs[input],
                       error));
    }
    return OVR_OK;
}

static Status infer_and_save(Worker *worker, const SeriesFile *file, FILE *results, Error *error) {
    const Task *task = worker->task;
    Run *run = &worker->run;
    Destinations destinations;
    Findings findings;
    TRY(run_note_pictures(run, error));
    const Input *own = &run->inputs[task->series->items->input];
    if (own->image.pixels)
        run->picture = own;
    TRY(destinations_name(&task->patterns, file->name, &run->arena, &destinations, error));
    ovr_request_reset_state(run->request);
    TRY(run_infer(run, error));
    Status status = findings_make(run, &task->labels, &findings, error);
    worker->must_stop = status == OVR_INVALID; // the options do not suit the model
    TRY(status);
    status = destinations_write(run, &destinations, &findings.detections, error);
    worker->must_stop = status == OVR_IO;
    TRY(status);
    return report_file(run, file->path, &findings, &destinations, task->as_json, results, error);
}

// Fails only if the whole task must stop.
static Status do_file(Worker *worker, int index, FILE *results, char **problem, Error *error) {
    const Task *task = worker->task;
    const SeriesFile *file = file_at(task, index);
    Status status = load_inputs(task, index, &worker->run, error);
    if (status == OVR_OK && (status = infer_and_save(worker, file, results, error)) != OVR_OK)
        error_prefix(error, "%s", file->path);
    if (status == OVR_OK || worker->must_stop)
        return status;
    *problem = strdup(error->message);
    REQUIRE_MEMORY(*problem, error);
    return task->as_json ? report_bad_file(file->path, *problem, results, error) : OVR_OK;
}

static bool close_text(FILE *stream) {
    const bool written = stream && !ferror(stream);
    return stream && fclose(stream) == 0 && written;
}

static Status make_outcome(Worker *worker, int index, Outcome *outcome, Error *error) {
    Run *run = &worker->run;
    arena_reset(&run->arena);
    run->saturations = NULL;
    size_t results_size, notes_size;
    FILE *results = open_memstream(&outcome->results, &results_size);
    run->notes = open_memstream(&outcome->notes, &notes_size);
    const Status status = results && run->notes
                              ? do_file(worker, index, results, &outcome->problem, error)
                              : NO_MEMORY(error);
    const bool has_results = close_text(results), has_notes = close_text(run->notes);
    TRY(status);
    return has_results && has_notes && outcome->results && outcome->notes ? OVR_OK
                                                                          : NO_MEMORY(error);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Journal *journal = &worker->task->journal;
    for (int index; (index = journal_take(journal)) >= 0;) {
        Outcome outcome = {0};
        Error error;
        const Status status = make_outcome(worker, index, &outcome, &error);
        if (status == OVR_OK) {
            journal_add(journal, index, &outcome, &worker->run);
        } else {
            outcome_free(&outcome);
            journal_stop(journal, status, &error);
        }
    }
    return NULL;
}

// If the system has fewer threads to give, those that did start do all the work.
static Status run_workers(Task *task, Run *run, Worker *workers, int count, Error *error) {
    for (int i = 0; i < count; i++) {
        workers[i] = (Worker){task, *run};
        workers[i].run.arena = (Arena){0};
        TRY(ovr_request_create(run->compiled, &workers[i].run.request, error));
        saturation_watch(&workers[i].run);
    }
    interruption_watch();
    TRY(journal_open(&task->journal, run, task->series->items, error));
    int started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    for (int i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    return journal_close(&task->journal, error);
}

// From files all through the series. Bad ones are left out, and reported when their turn comes.
static Status gather_calibration(const Task *task, Run *sampler, ovr_options *device,
                                 Error *error) {
    enum { MOST_SAMPLES = 16 };
    const int input_count = ovr_model_input_count(sampler->model);
    const int64_t count = task->series->items->count, samples = min_i64(count, MOST_SAMPLES);
    Tensor *tensors = ARENA_NEW(&sampler->arena, Tensor, samples * input_count);
    REQUIRE_MEMORY(tensors, error);
    for (int sample = 0, index = 0; sample < samples; sample++) {
        index = (int)max_i64(index, sample * count / samples);
        bool loaded = false;
        while (index < count && !loaded)
            loaded = load_inputs(task, index++, sampler, error) == OVR_OK;
        if (!loaded)
            break;
        for (int i = 0; i < input_count; i++)
            tensors[sample * input_count + i] = sampler->inputs[i].tensor;
        device->calibration = tensors;
        device->calibration_runs++;
    }
    return OVR_OK;
}

static Status compile(const Task *task, Run *run, int threads, Error *error) {
    ovr_options device = device_flags_to_options(&run->options.device);
    device.threads = threads;
    Run sampler = *run;
    sampler.arena = (Arena){0};
    Status status =
        run_is_on_gna(run) ? gather_calibration(task, &sampler, &device, error) : OVR_OK;
    if (status == OVR_OK)
        status = ovr_compile(run->model, &device, &run->compiled, error);
    arena_free(&sampler.arena);
    return status;
}

static Status check_files(const Task *task, const Run *run, Arena *scratch, Error *error) {
    Footprint footprint = {scratch};
    run_add_reads(run, &footprint);
    for (int i = 0; i < task->series->count; i++)
        for (int file = 0; file < task->series->items[i].count; file++)
            footprint_read(&footprint, task->series->items[i].files[file].path);
    for (int i = 0; i < task->series->items->count; i++) {
        Destinations destinations;
        const Status status = destinations_name(&task->patterns, file_at(task, i)->name, scratch,
                                                &destinations, error);
        if (status == OVR_OK)
            destinations_add_writes(&destinations, &footprint);
        else if (status == OVR_NO_MEMORY) // any other failure is that file's own
            return status;
    }
    return footprint_check(&footprint, error);
}

// Whatever would fail for every file is refused once, before the work.
static Status prepare(Task *task, Run *run, Error *error) {
    const Options *options = &run->options;
    for (int i = 0; i < ovr_model_input_count(run->model); i++)
        if (run->inputs[i].path && !series_feeds(task->series, i))
            TRY(input_load(run->model, i, &options->image, &run->arena, &run->inputs[i], error));
    TRY(run_complete_inputs(run, error));
    TRY(labels_load(options->labels, run->model, &run->arena, &task->labels, error));
    TRY(recipe_check_options(&options->image, error));
    TRY(destinations_plan(run, task->series->items->count, &task->patterns, error));
    Arena scratch = {0};
    const Status status = task->patterns.count ? check_files(task, run, &scratch, error) : OVR_OK;
    arena_free(&scratch);
    return status;
}

Status many_run(Run *run, const SeriesSet *series, Error *error) {
    const Options *options = &run->options;
    Task task = {series, run->inputs, .as_json = options->json || !isatty(STDOUT_FILENO)};
    TRY(prepare(&task, run, error));
    const int threads = options->device.threads ? options->device.threads : ovr_available_threads();
    const int count = (int)min_i64(min_i64(options->jobs ? options->jobs : threads, MOST_THREADS),
                                   series->items->count);
    TRY(compile(&task, run, (int)max_i64(threads / count, 1), error));
    fprintf(stderr, "%s: loaded in %.1f ms, running %d file%s at a time\n",
            ovr_compiled_description(run->compiled), now_ms() - run->start_ms, count,
            plural(count));
    Worker *workers = ARENA_NEW(&run->arena, Worker, count);
    REQUIRE_MEMORY(workers, error);
    const Status status = run_workers(&task, run, workers, count, error);
    for (int i = 0; i < count; i++) {
        ovr_request_free(workers[i].run.request);
        arena_free(&workers[i].run.arena);
    }
    return status;
}
