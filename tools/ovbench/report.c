#include "tools/ovbench/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void report_line(const Bench *bench, const char *format, ...) {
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
void report_ms(const Bench *bench, const char *label, double ms) {
    const int decimals = ms > 0 ? (int)fmax(1 - floor(log10(ms)), 2) : 2;
    report_line(bench, "%s %.*f ms", label, decimals, ms);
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
    report_line(bench, "Execution Devices: [ %.*s ]", (int)strcspn(device, " ,"), device);
    report_line(bench, "Count: %" PRId64 " iterations", latencies->count);
    report_ms(bench, "Duration:", bench->duration_ms);
    report_line(bench, "Latency:");
    report_ms(bench, middle.text, latencies_percentile(latencies, percentile));
    report_ms(bench, "   Average:", latencies->total_ms / (double)latencies->count);
    report_ms(bench, "   Min:", latencies->min_ms);
    report_ms(bench, "   Max:", latencies->max_ms);
    report_ms(bench, "   p99:", latencies_percentile(latencies, 99));
    report_line(bench, "Throughput: %.2f FPS", frames_per_second(bench));
    report_line(bench, "Peak memory: %.1f MiB", peak_memory_mib());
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

Status report_runs(const Bench *bench, Error *error) {
    if (bench->options.json)
        return print_json(bench, error);
    print_results(bench);
    return OVR_OK;
}

// The median time of a run of so many tokens, and the rate that it makes.
static void report_phase(const Bench *bench, const char *name, const Latencies *latencies,
                         int64_t tokens, Json *phase) {
    const double ms = latencies_percentile(latencies, 50);
    const double rate = 1000 * (double)(tokens * bench->batch) / ms;
    report_line(bench,
                "%s: %.1f tokens/s (median %.3f ms for %" PRId64 ", p99 %.3f ms, %" PRId64 " runs)",
                name, rate, ms, tokens, latencies_percentile(latencies, 99), latencies->count);
    json_add_integer(phase, "count", latencies->count);
    json_add_number(phase, "median_ms", ms);
    json_add_number(phase, "p99_ms", latencies_percentile(latencies, 99));
    json_add_number(phase, "tokens_per_second", rate);
}

Status report_tokens(const Bench *bench, TokenCounts counts, const TokenTimes *times,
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
    report_line(bench, "Peak memory: %.1f MiB", peak_memory_mib());
    json_add_number(root, "peak_memory_mib", peak_memory_mib());
    if (bench->options.json)
        return json_print(root, error);
    cJSON_Delete(root);
    return OVR_OK;
}
