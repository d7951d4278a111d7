#include "tools/ovbench/trace.h"

#include "core/clock.h"
#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/common/printing.h"

#include <math.h>

// A loop reports its steps on every pass. This many make a file of some 100 MB, which opens easily.
enum { MOST_STEPS = 500000 };

typedef struct TraceSpan {
    const char *name;
    const char *layer, *kernel; // NULL unless it is a step
    double start_ms, end_ms, flops;
} TraceSpan;

static void add_span(Track *track, TraceSpan span) {
    TraceSpan *spans = arena_grow(&track->arena, track->spans, track->count, sizeof span);
    track->out_of_memory |= !spans;
    if (!spans)
        return;
    spans[track->count++] = span;
    track->spans = spans;
}

double trace_stage(Trace *trace, const char *name, double start_ms) {
    const double end_ms = now_ms();
    add_span(&trace->setup, (TraceSpan){name, .start_ms = start_ms, .end_ms = end_ms});
    return end_ms - start_ms;
}

typedef struct {
    Track *track;
    int room;
} StepRecorder;

static void record_step(void *user, const ovr_step_report *step) {
    const double end_ms = now_ms();
    const StepRecorder *recorder = user;
    Track *track = recorder->track;
    if (track->count >= recorder->room)
        return;
    const TraceSpan span = {arena_strdup(&track->arena, step->op),
                            arena_strdup(&track->arena, step->layer),
                            arena_strdup(&track->arena, step->kernel),
                            end_ms - 1000 * step->seconds,
                            end_ms,
                            step->flops};
    track->out_of_memory |= !span.name || !span.layer || !span.kernel;
    add_span(track, span);
}

static void record_run(void *user, int stream, double start_ms, double end_ms) {
    const Trace *trace = user;
    add_span(&trace->streams[stream],
             (TraceSpan){"Inference", .start_ms = start_ms, .end_ms = end_ms});
}

Status trace_requests(Trace *trace, ovr_request *const *requests, int count, int64_t iterations,
                      Error *error) {
    Arena *arena = &trace->setup.arena;
    StepRecorder *recorders = ARENA_NEW(arena, StepRecorder, count);
    trace->streams = ARENA_NEW(arena, Track, count);
    REQUIRE_MEMORY(recorders && trace->streams, error);
    trace->stream_count = count;
    for (int i = 0; i < count; i++) {
        recorders[i] = (StepRecorder){&trace->streams[i], MOST_STEPS / count};
        ovr_request_observe(requests[i],
                            &(ovr_observer){.on_step = record_step, .user = &recorders[i]});
    }
    Latencies latencies;
    double duration_ms;
    const Status status =
        time_requests(requests, count, (Budget){iterations}, &(RunObserver){record_run, trace},
                      arena, &latencies, &duration_ms, error);
    bool cut_short = false;
    for (int i = 0; i < count; i++) {
        ovr_request_observe(requests[i], NULL);
        cut_short |= trace->streams[i].count > recorders[i].room;
    }
    if (cut_short)
        fprintf(stderr, "The trace leaves out the steps after the first %d.\n", MOST_STEPS);
    return status;
}

typedef struct {
    FILE *stream;
    double origin_ms;
    Error *error;
} Writer;

static Json *new_event(const char *phase, const char *name, int track) {
    Json *event = cJSON_CreateObject();
    json_add_text(event, "ph", phase);
    json_add_text(event, "name", name);
    json_add_integer(event, "pid", 1);
    json_add_integer(event, "tid", track + 1);
    return event;
}

static Status write_name(const Writer *writer, const char *kind, int track, const char *name) {
    Json *event = new_event("M", kind, track);
    json_add_text(json_add_object(event, "args"), "name", name);
    return json_print_line(event, writer->stream, writer->error);
}

// Both ends are rounded to nanoseconds before they are subtracted, so that spans stay nested.
static Status write_span(const Writer *writer, int track, const TraceSpan *span) {
    const double start_ns = round((span->start_ms - writer->origin_ms) * 1e6);
    const double length_ns = round((span->end_ms - writer->origin_ms) * 1e6) - start_ns;
    Json *event = new_event("X", span->name, track);
    json_add_text(event, "cat", span->kernel ? "step" : "stage");
    json_add_number(event, "ts", start_ns / 1000);
    json_add_number(event, "dur", length_ns / 1000);
    if (span->kernel) {
        Json *arguments = json_add_object(event, "args");
        json_add_text(arguments, "layer", span->layer);
        json_add_text(arguments, "kernel", span->kernel);
        if (span->flops > 0 && length_ns > 0)
            json_add_number(arguments, "gflops", round(10 * span->flops / length_ns) / 10);
    }
    return json_print_line(event, writer->stream, writer->error);
}

static Status write_track(const Writer *writer, int number, const Track *track) {
    REQUIRE_MEMORY(!track->out_of_memory, writer->error);
    Line name = {0};
    line_append(&name, number ? "Stream %d" : "Start-up", number);
    fputc(',', writer->stream);
    TRY(write_name(writer, "thread_name", number, name.text));
    for (int i = 0; i < track->count; i++) {
        fputc(',', writer->stream);
        TRY(write_span(writer, number, &track->spans[i]));
    }
    return OVR_OK;
}

// An event at a time, since a whole document would take a kilobyte of memory for each.
static Status write_events(const Writer *writer, const Trace *trace, const char *title) {
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", writer->stream);
    TRY(write_name(writer, "process_name", 0, title));
    TRY(write_track(writer, 0, &trace->setup));
    for (int i = 0; i < trace->stream_count; i++)
        TRY(write_track(writer, i + 1, &trace->streams[i]));
    fputs("]}\n", writer->stream);
    return OVR_OK;
}

Status trace_write(const Trace *trace, const char *title, const char *path, Error *error) {
    OutputFile file;
    TRY(output_open(&file, path, error));
    const Writer writer = {file.stream, trace->setup.count ? trace->setup.spans->start_ms : 0,
                           error};
    return output_close(&file, write_events(&writer, trace, title), error);
}

void trace_free(Trace *trace) {
    for (int i = 0; i < trace->stream_count; i++)
        arena_free(&trace->streams[i].arena);
    arena_free(&trace->setup.arena);
    *trace = (Trace){0};
}
