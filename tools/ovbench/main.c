#include "core/clock.h"
#include "core/model.h"
#include "tools/common/footprint.h"
#include "tools/common/ports.h"
#include "tools/ovbench/report.h"

#include <inttypes.h>
#include <math.h>

// How many frames one run is counted as: the inputs' batch, if they agree on one.
static int64_t count_frames(const Bench *bench) {
    int64_t batch = DYNAMIC;
    for (int i = 0; i < ovr_model_input_count(bench->model); i++) {
        const Shape *shape = &bench->inputs[i].tensor.shape;
        const char *layout = ovr_model_input(bench->model, i).layout;
        if (!layout[0] && shape->rank < 2) // a plain vector is one frame
            continue;
        const int axis = layout_batch_axis(layout[0] ? layout : NULL, shape->rank);
        if (axis >= 0 && axis < shape->rank && !dim_merge(&batch, shape->dims[axis]))
            return 1;
    }
    return max_i64(batch, 1);
}

static Status read_model(Bench *bench, Error *error) {
    const Options *options = &bench->options;
    const double start_ms = now_ms();
    TRY(ovr_model_read(options->model, NULL, &bench->model, error));
    bench->read_ms = trace_stage(&bench->trace, "Read model", start_ms);
    report_ms(bench, "Read model took", bench->read_ms);
    TRY(reshape_to_list(bench->model, options->shape, &bench->arena, error));
    return options->batch ? ovr_model_set_batch(bench->model, options->batch, error) : OVR_OK;
}

static Status gather_inputs(Bench *bench, Error *error) {
    const Options *options = &bench->options;
    TRY(inputs_assign(bench->model, &options->inputs, &bench->arena, &bench->inputs, error));
    TRY(inputs_load(bench->model, NULL, &bench->arena, bench->inputs, error));
    TRY(inputs_fill_random(bench->model, bench->inputs, options->data_shape, "-data_shape", 0,
                           &bench->arena, error));
    for (int i = 0; i < ovr_model_input_count(bench->model); i++) {
        const ovr_port port = ovr_model_input(bench->model, i);
        const Input *input = &bench->inputs[i];
        report_line(bench, "Input %s: %s%s, %s", port_label(&port, i).text,
                    type_name(input->tensor.type), shape_text(&input->tensor.shape).text,
                    input->path ? printable(input->path).text : "random");
    }
    bench->batch = options->batch ? options->batch : count_frames(bench);
    report_line(bench, "Model batch size: %" PRId64, bench->batch);
    return OVR_OK;
}

static Status compile(Bench *bench, Error *error) {
    const ovr_options device = device_flags_to_options(&bench->options.device);
    const double start_ms = now_ms();
    TRY(ovr_compile(bench->model, &device, &bench->compiled, error));
    bench->compile_ms = trace_stage(&bench->trace, "Compile model", start_ms);
    report_ms(bench, "Compile model took", bench->compile_ms);
    report_line(bench, "Streams: %d (hint: %s), each on %s", bench->options.streams,
                bench->options.hint, ovr_compiled_description(bench->compiled));
    return OVR_OK;
}

// Each request runs once before the timing, since its first run sets up its memory.
static Status warm_up(Bench *bench, Error *error) {
    bench->requests = ARENA_NEW(&bench->arena, ovr_request *, bench->options.streams);
    REQUIRE_MEMORY(bench->requests, error);
    for (int i = 0; i < bench->options.streams; i++) {
        const double start_ms = now_ms();
        TRY(ovr_request_create(bench->compiled, &bench->requests[i], error));
        TRY(inputs_bind(bench->model, bench->inputs, bench->requests[i], error));
        TRY(ovr_request_run(bench->requests[i], error));
        if (i == 0)
            bench->first_ms = trace_stage(&bench->trace, "First inference", start_ms);
    }
    report_ms(bench, "First inference took", bench->first_ms);
    if (ovr_request_state_count(bench->requests[0]))
        report_line(bench, "The model's state is reset before each run.");
    return OVR_OK;
}

static Status check_files(Bench *bench, Error *error) {
    Footprint footprint = {&bench->arena};
    footprint_read_model(&footprint, bench->options.model, NULL);
    footprint_read_inputs(&footprint, bench->model, &bench->options.inputs);
    footprint_write(&footprint, bench->options.trace);
    return footprint_check(&footprint, error);
}

static Status write_trace(Bench *bench, Error *error) {
    enum { MOST_RUNS_A_STREAM = 20, LONGEST_MS = 2000 };
    const Options *options = &bench->options;
    const double timed = (double)bench->latencies.count;
    const double affordable = timed * fmin(LONGEST_MS / bench->duration_ms, 1);
    const int64_t runs =
        clamp_i64(llround(affordable), options->streams, MOST_RUNS_A_STREAM * options->streams);
    TRY(trace_requests(&bench->trace, bench->requests, options->streams, runs, error));
    Line title = {0};
    line_append(&title, "%s on %s", options->model, ovr_compiled_description(bench->compiled));
    TRY(trace_write(&bench->trace, title.text, options->trace, error));
    report_line(bench, "Trace of %" PRId64 " further runs: %s", runs,
                printable(options->trace).text);
    return OVR_OK;
}

static Status bench_runs(Bench *bench, Error *error) {
    const Options *options = &bench->options;
    TRY(check_files(bench, error));
    TRY(gather_inputs(bench, error));
    TRY(compile(bench, error));
    TRY(warm_up(bench, error));
    TRY(time_requests(bench->requests, options->streams, options->budget, NULL, &bench->arena,
                      &bench->latencies, &bench->duration_ms, error));
    if (options->profile)
        TRY(profile_request(bench->requests[0], fmin(bench->duration_ms / 1000, 2), &bench->arena,
                            &bench->profile, error));
    if (options->trace)
        TRY(write_trace(bench, error));
    return report_runs(bench, error);
}

static bool times_tokens(const Bench *bench) {
    const Options *options = &bench->options;
    return options->prompt || options->tokens >= 0 ||
           (is_language_model(bench->model) && !options->inputs.count && !options->shape &&
            !options->data_shape);
}

static Status bench_tokens(Bench *bench, Error *error) {
    enum { DEFAULT_TOKENS = 128 };
    const Options *options = &bench->options;
    REQUIRE(is_language_model(bench->model), error,
            "-prompt and -tokens need a model with the inputs input_ids and beam_idx");
    REQUIRE(options->streams == 1 && !options->trace && !options->inputs.count &&
                !options->data_shape,
            error, "tokens are timed on one stream, and without -i, -data_shape and -trace");
    bench->batch = max_i64(options->batch, 1);
    const TokenCounts counts = {bench->batch, options->prompt ? options->prompt : DEFAULT_TOKENS,
                                options->tokens < 0 ? DEFAULT_TOKENS : options->tokens};
    TRY(compile(bench, error));
    bench->requests = ARENA_NEW(&bench->arena, ovr_request *, 1);
    REQUIRE_MEMORY(bench->requests, error);
    const double start_ms = now_ms();
    Feeder feeder;
    TRY(ovr_request_create(bench->compiled, bench->requests, error));
    TRY(feeder_open(&feeder, bench->model, *bench->requests, counts, &bench->arena, error));
    TRY(feed_prompt(&feeder, error));
    bench->first_ms = now_ms() - start_ms;
    report_ms(bench, "First inference took", bench->first_ms);
    TokenTimes times;
    TRY(time_tokens(&feeder, options->budget, &bench->arena, &times, error));
    if (options->profile)
        TRY(profile_tokens(&feeder, &bench->arena, &bench->profile, error));
    return report_tokens(bench, counts, &times, error);
}

static Status obey(Bench *bench, int argc, char **argv, Error *error) {
    TRY(options_parse(argc, argv, &bench->arena, &bench->options, error));
    if (bench->options.answered)
        return OVR_OK;
    TRY(read_model(bench, error));
    return times_tokens(bench) ? bench_tokens(bench, error) : bench_runs(bench, error);
}

int main(int argc, char **argv) {
    Bench bench = {0};
    Error error;
    const int exit_status = cli_finish("ovbench", obey(&bench, argc, argv, &error), &error);
    for (int i = 0; bench.requests && i < bench.options.streams; i++)
        ovr_request_free(bench.requests[i]);
    ovr_compiled_free(bench.compiled);
    ovr_model_free(bench.model);
    trace_free(&bench.trace);
    arena_free(&bench.arena);
    return exit_status;
}
