#include "tools/ovbench/timing.h"

#include "core/clock.h"
#include "core/integer.h"
#include "core/text.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// A bin is a float's exponent and top ten bits of fraction, from 2^-16 to 2^20 ms.
enum { DROPPED_BITS = 13, FIRST_BIN = (127 - 16) << 10, BIN_COUNT = 36 << 10 };

static int64_t bin_of(float ms) {
    uint32_t bits;
    memcpy(&bits, &ms, sizeof bits);
    return clamp_i64((int64_t)(bits >> DROPPED_BITS) - FIRST_BIN, 0, BIN_COUNT - 1);
}

static double middle_of(uint32_t bin) {
    const uint32_t bits = (bin + FIRST_BIN) << DROPPED_BITS | 1U << (DROPPED_BITS - 1);
    float ms;
    memcpy(&ms, &bits, sizeof ms);
    return ms;
}

Status latencies_create(Latencies *latencies, Arena *arena, Error *error) {
    *latencies = (Latencies){ARENA_NEW(arena, uint64_t, BIN_COUNT), .min_ms = INFINITY};
    return latencies->bins ? OVR_OK : NO_MEMORY(error);
}

static void add_totals(Latencies *into, const Latencies *from) {
    into->count += from->count;
    into->total_ms += from->total_ms;
    into->min_ms = fmin(into->min_ms, from->min_ms);
    into->max_ms = fmax(into->max_ms, from->max_ms);
}

void latencies_add(Latencies *latencies, double ms) {
    latencies->bins[bin_of((float)ms)]++;
    add_totals(latencies, &(Latencies){NULL, 1, ms, ms, ms});
}

double latencies_percentile(const Latencies *latencies, double percent) {
    const double wanted = fmax(percent * (double)latencies->count / 100, 1);
    uint32_t bin = 0;
    for (uint64_t seen = latencies->bins[0]; (double)seen < wanted && bin + 1 < BIN_COUNT;)
        seen += latencies->bins[++bin];
    return fmin(fmax(middle_of(bin), latencies->min_ms), latencies->max_ms);
}

Status run_afresh(ovr_request *request, Error *error) {
    ovr_request_reset_state(request);
    return ovr_request_run(request, error);
}

typedef struct {
    atomic_int_fast64_t iterations_left;
    atomic_bool failed;
    double deadline_ms;
    const RunObserver *observer;
} Race;

typedef struct {
    Race *race;
    int stream;
    ovr_request *request;
    pthread_t thread;
    Latencies latencies;
    Status status;
    Error error;
} Worker;

static bool claim_iteration(Race *race, double time_ms) {
    if (race->failed)
        return false;
    return (race->iterations_left > 0 && race->iterations_left-- > 0) ||
           time_ms < race->deadline_ms;
}

static void *work(void *argument) {
    Worker *worker = argument;
    const RunObserver *observer = worker->race->observer;
    for (double start = now_ms(), end; claim_iteration(worker->race, start); start = end) {
        worker->status = run_afresh(worker->request, &worker->error);
        if (worker->status != OVR_OK)
            worker->race->failed = true;
        end = now_ms();
        latencies_add(&worker->latencies, end - start);
        if (observer)
            observer->on_run(observer->user, worker->stream, start, end);
    }
    return NULL;
}

// The first worker runs on this thread, which already has its team from the warm-up.
static void run_workers(Worker *workers, int count) {
    int started = 1;
    for (; started < count; started++) {
        Worker *worker = &workers[started];
        const int cause = pthread_create(&worker->thread, NULL, work, worker);
        if (cause != 0) {
            worker->status = INVALID(&worker->error, "cannot start stream %d of %d: %s",
                                     started + 1, count, strerror(cause));
            worker->race->failed = true;
            break;
        }
    }
    work(&workers[0]);
    for (int i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}

Status time_requests(ovr_request *const *requests, int count, Budget budget,
                     const RunObserver *observer, Arena *arena, Latencies *latencies,
                     double *duration_ms, Error *error) {
    Race race = {.iterations_left = max_i64(budget.iterations, 1), .observer = observer};
    Worker *workers = ARENA_NEW(arena, Worker, count);
    REQUIRE_MEMORY(workers, error);
    for (int i = 0; i < count; i++) {
        workers[i] = (Worker){.race = &race, .stream = i, .request = requests[i]};
        TRY(latencies_create(&workers[i].latencies, arena, error));
    }
    const double start_ms = now_ms();
    race.deadline_ms = start_ms + 1000 * budget.seconds;
    run_workers(workers, count);
    *duration_ms = now_ms() - start_ms;

    *latencies = workers[0].latencies;
    for (int i = 0; i < count; i++) {
        *error = workers[i].error;
        TRY(workers[i].status);
        if (i == 0)
            continue;
        add_totals(latencies, &workers[i].latencies);
        for (int bin = 0; bin < BIN_COUNT; bin++)
            latencies->bins[bin] += workers[i].latencies.bins[bin];
    }
    return OVR_OK;
}

// Not from getrusage, whose figure includes that of the process that started this one.
double peak_memory_mib(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return NAN;
    double kibibytes = NAN;
    for (char line[256]; fgets(line, sizeof line, status);) {
        const char *cursor = line;
        if (text_take(&cursor, "VmHWM:"))
            text_take_float(&cursor, &kibibytes);
    }
    fclose(status);
    return kibibytes / 1024;
}
