// Running requests side by side, and timing every run.
#pragma once

#include "core/memory.h"

// Times in a histogram, so that a long run of a tiny model does not swell the peak memory that is
// being measured. A bin spans less than 0.1%.
typedef struct Latencies {
    uint64_t *bins;
    int64_t count;
    double total_ms, min_ms, max_ms;
} Latencies;

Status latencies_create(Latencies *latencies, Arena *arena, Error *error);
void latencies_add(Latencies *latencies, double ms);
// The least time that `percent` of the runs do not exceed.
double latencies_percentile(const Latencies *latencies, double percent);

// A run ends when it has met both.
typedef struct Budget {
    int64_t iterations;
    double seconds;
} Budget;

// Told of each run as it ends, on the thread of its stream.
typedef struct RunObserver {
    void (*on_run)(void *user, int stream, double start_ms, double end_ms);
    void *user;
} RunObserver;

// Runs once, from the first state if the model has any, so that every run does the same work.
Status run_afresh(ovr_request *request, Error *error);
// Keeps each request running on a thread of its own. `observer` may be NULL.
Status time_requests(ovr_request *const *requests, int count, Budget budget,
                     const RunObserver *observer, Arena *arena, Latencies *latencies,
                     double *duration_ms, Error *error);
// The most memory that the process has had resident, or NaN if the system does not say.
double peak_memory_mib(void);
