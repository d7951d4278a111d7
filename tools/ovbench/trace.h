// -trace: a timeline in the JSON Trace Event Format, which Perfetto and chrome://tracing open.
#pragma once

#include "tools/ovbench/timing.h"

// What one stream did.
typedef struct Track {
    Arena arena;
    struct TraceSpan *spans;
    int count;
    bool out_of_memory;
} Track;

// A zeroed Trace is empty and ready.
typedef struct Trace {
    Track setup;
    Track *streams;
    int stream_count;
} Trace;

// Adds a stage of the start-up that ends now. Returns its length.
double trace_stage(Trace *trace, const char *name, double start_ms);
// Makes `iterations` runs of its own, shared between the requests, and adds each of their steps.
Status trace_requests(Trace *trace, ovr_request *const *requests, int count, int64_t iterations,
                      Error *error);
Status trace_write(const Trace *trace, const char *title, const char *path, Error *error);
void trace_free(Trace *trace);
