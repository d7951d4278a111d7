#include "core/clock.h"
#include "tools/common/footprint.h"
#include "tools/common/inputs.h"
#include "tools/common/ports.h"
#include "tools/ovbench/options.h"
#include "tools/ovbench/profile.h"
#include "tools/ovbench/tokens.h"
#include "tools/ovbench/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

typedef struct {
    Options options;
    Arena arena;
    ovr_model *model;
    ovr_compiled *compiled;
    ovr_request **requests; // one for each stream
    Input *inputs;
    int64_t batch;
    double read_ms, compile_ms, first_ms, duration_ms;
    Latencies latencies;
    Profile profile;
    Trace trace;
} Bench;

// A line of the report, as soon as it is known.
static PRINTF_LIKE(2) void info(const Bench *bench, const char *format, ...) {
    if (bench->options.json)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("[ INFO ] ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
}

// Two decimals like benchmark_app, and more where those would say little.
static void info_ms(const Bench *bench, const char *label, double ms) {
    const int decimals = ms > 0 ? (int)fmax(1 - floor(log10(ms)), 2) : 2;
    info(bench, "%s %.*f ms", label, decimals, ms);
}

// The N axis of a layout such as "[N,C,H,W]". Without a layout it is the first; -1 for none.
static int batch_axis(const char *layout, int rank) {
    if (!layout[0])
        return rank >= 2 ? 0 : -1;
    int axis = 0;
    for (const char *at = layout; *at && *at != '.'; axis += *at++ == ',')
        if (*at == 'N')
            return axis < rank ? axis : -1;
    return -1;
}

// How many frames one run is counted as: the inputs' batch, if they agree on one.
static int64_t count_frames(const Bench *bench) {
    int64_t batch = DYNAMIC;
    for (int i = 0; i < ovr_model_input_count(bench->model); i++) {
        const Shape *shape = &bench->inputs[i].tensor.shape;
        const int axis = batch_axis(ovr_model_input(bench->model, i).layout, shape->rank);
        if (axis >= 0 && !dim_merge(&batch, shape->dims[axis]))
            return 1;
    }
    return max_i64(batch, 1);
}

static Status read_model(Bench *bench, Error *error) {
    const Options *options = &bench->options;
    const double start_ms = now_ms();
    TRY(ovr_model_read(options->model, NULL, &bench->model, error));
    bench->read_ms = trace_stage(&bench->trace, "Read model", start_ms);
    info_ms(bench, "Read model took", bench->read_ms);
    TRY(reshape_to_list(bench->model, options->shape, &bench->arena, error));
    return options->batch ? ovr_model_set_batch(bench->model, options->batch, error) : OVR_OK;
}

static Status gather_inputs(Bench *bench, Error *error) {
    const Options *options = &bench->options;
    TRY(inputs_load(bench->model, &options->inputs, NULL, &bench->arena, &bench->inputs, error));
    TRY(inputs_fill_random(bench->model, bench->inputs, options->data_shape, "-data_shape", 0,
                           &bench->arena, error));
    for (int i = 0; i < ovr_model_input_count(bench->model); i++) {
        const ovr_port port = ovr_model_input(bench->model, i);
        const Input *input = &bench->inputs[i];
        info(bench, "Input %s: %s%s, %s", port_label(&port, i).text, type_name(input->tensor.type),
             shape_text(&input->tensor.shape).text,
             input->path ? printable(input->path).text : "random");
    }
    bench->batch = options->batch ? options->batch : count_frames(bench);
    info(bench, "Model batch size: %" PRId64, bench->batch);
    return OVR_OK;
}

static Status compile(Bench *bench, Error *error) {
    const ovr_options device = device_options_for_api(&bench->options.device);
    const double start_ms = now_ms();
    TRY(ovr_compile(bench->model, &device, &bench->compiled, error));
    bench->compile_ms = trace_stage(&bench->trace, "Compile model", start_ms);
    info_ms(bench, "Compile model took", bench->compile_ms);
    info(bench, "Streams: %d (hint: %s), each on %s", bench->options.streams, bench->options.hint,
         ovr_compiled_description(bench->compiled));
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
    info_ms(bench, "First inference took", bench->first_ms);
    if (ovr_request_state_count(bench->requests[0]))
        info(bench, "The model's state is reset before each run.");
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
    info(bench, "Trace of %" PRId64 " further runs: %s", runs, printable(options->trace).text);
    return OVR_OK;
}

static double frames_per_second(const Bench *bench) {
    return 1000 * (double)bench->latencies.count * (double)bench->batch / bench->duration_ms;
}

static void print_results(const Bench *bench) {
    const Latencies *latencies = &bench->latencies;
    const char *device = ovr_compiled_description(bench->compiled);
    const int percentile = bench->options.percentile;
    Line middle = {0};
    line_append(&middle, percentile == 50 ? "   Median:" : "   %d percentile:", percentile);
    if (bench->options.profile)
        profile_print(&bench->profile);
    info(bench, "Execution Devices: [ %.*s ]", (int)strcspn(device, " ,"), device);
    info(bench, "Count: %" PRId64 " iterations", latencies->count);
    info_ms(bench, "Duration:", bench->duration_ms);
    info(bench, "Latency:");
    info_ms(bench, middle.text, latencies_percentile(latencies, percentile));
    info_ms(bench, "   Average:", latencies->total_ms / (double)latencies->count);
    info_ms(bench, "   Min:", latencies->min_ms);
    info_ms(bench, "   Max:", latencies->max_ms);
    info_ms(bench, "   p99:", latencies_percentile(latencies, 99));
    info(bench, "Throughput: %.2f FPS", frames_per_second(bench));
    info(bench, "Peak memory: %.1f MiB", peak_memory_mib());
}

static Json *json_of_start(const Bench *bench) {
    Json *root = cJSON_CreateObject();
    json_add_text(root, "model", bench->options.model);
    json_add_text(root, "device", ovr_compiled_description(bench->compiled));
    json_add_text(root, "hint", bench->options.hint);
    json_add_integer(root, "streams", bench->options.streams);
    json_add_integer(root, "threads_per_stream", bench->options.device.threads);
    json_add_integer(root, "batch", bench->batch);
    json_add_number(root, "read_ms", bench->read_ms);
    json_add_number(root, "compile_ms", bench->compile_ms);
    json_add_number(root, "first_inference_ms", bench->first_ms);
    return root;
}

static Status print_json(const Bench *bench, Error *error) {
    const Latencies *latencies = &bench->latencies;
    Json *root = json_of_start(bench);
    json_add_integer(root, "count", latencies->count);
    json_add_number(root, "duration_ms", bench->duration_ms);
    Json *latency = json_add_object(root, "latency_ms");
    json_add_number(latency, "median", latencies_percentile(latencies, 50));
    json_add_number(latency, "average", latencies->total_ms / (double)latencies->count);
    json_add_number(latency, "min", latencies->min_ms);
    json_add_number(latency, "max", latencies->max_ms);
    json_add_number(latency, "p99", latencies_percentile(latencies, 99));
    if (bench->options.percentile != 50)
        json_add_number(latency, "percentile",
                        latencies_percentile(latencies, bench->options.percentile));
    json_add_number(root, "throughput_fps", frames_per_second(bench));
    json_add_number(root, "peak_memory_mib", peak_memory_mib());
    if (bench->options.profile)
        profile_add_to_json(&bench->profile, root);
    return json_print(root, error);
}

// ---- Language models ----

static bool times_tokens(const Bench *bench) {
    const Options *options = &bench->options;
    return options->prompt || options->tokens >= 0 ||
           (is_language_model(bench->model) && !options->inputs.count && !options->shape &&
            !options->data_shape);
}

// The median time of a run of so many tokens, and the rate that it makes.
static void report_phase(const Bench *bench, const char *name, const Latencies *latencies,
                         int64_t tokens, Json *phase) {
    const double ms = latencies_percentile(latencies, 50);
    const double rate = 1000 * (double)(tokens * bench->batch) / ms;
    info(bench, "%s: %.1f tokens/s (median %.3f ms for %" PRId64 ", p99 %.3f ms, %" PRId64 " runs)",
         name, rate, ms, tokens, latencies_percentile(latencies, 99), latencies->count);
    json_add_integer(phase, "count", latencies->count);
    json_add_number(phase, "median_ms", ms);
    json_add_number(phase, "p99_ms", latencies_percentile(latencies, 99));
    json_add_number(phase, "tokens_per_second", rate);
}

static Status report_tokens(const Bench *bench, TokenCounts counts, const TokenTimes *times,
                            Error *error) {
    Json *root = json_of_start(bench);
    if (bench->options.profile && bench->options.json)
        profile_add_to_json(&bench->profile, root);
    else if (bench->options.profile)
        profile_print(&bench->profile);
    json_add_integer(root, "prompt_tokens", counts.prompt);
    json_add_integer(root, "decoded_tokens", counts.decoded);
    report_phase(bench, "Prompt", &times->prompts, counts.prompt, json_add_object(root, "prompt"));
    if (counts.decoded)
        report_phase(bench, "Decode", &times->tokens, 1, json_add_object(root, "decode"));
    info(bench, "Peak memory: %.1f MiB", peak_memory_mib());
    json_add_number(root, "peak_memory_mib", peak_memory_mib());
    if (bench->options.json)
        return json_print(root, error);
    cJSON_Delete(root);
    return OVR_OK;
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
    info_ms(bench, "First inference took", bench->first_ms);
    TokenTimes times;
    TRY(time_tokens(&feeder, options->budget, &bench->arena, &times, error));
    if (options->profile)
        TRY(profile_tokens(&feeder, &bench->arena, &bench->profile, error));
    return report_tokens(bench, counts, &times, error);
}

static Status obey(Bench *bench, int argc, char **argv, Error *error) {
    const Options *options = &bench->options;
    TRY(options_parse(argc, argv, &bench->arena, &bench->options, error));
    if (options->answered)
        return OVR_OK;
    TRY(read_model(bench, error));
    if (times_tokens(bench))
        return bench_tokens(bench, error);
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
    if (options->json)
        return print_json(bench, error);
    print_results(bench);
    return OVR_OK;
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
