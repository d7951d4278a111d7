// The only module that knows OpenMP.
#pragma once

#include <stdint.h>

enum { MOST_THREADS = 256 };

// Phases run in order, and the tasks of a phase in any order on any thread. A phase with one task
// runs on the calling thread.
typedef struct Job {
    int phase_count;
    int64_t (*task_count)(void *context, int phase);
    void (*run)(void *context, int phase, int64_t task, int thread);
    void *context;
} Job;

// What one caller has seen of the competition for processors. OpenMP's threads spin as a region
// opens and closes, for a whole time slice if a teammate is waiting for that very processor. So a
// caller that keeps losing time there runs with fewer threads for a while. It starts zeroed.
typedef struct Contention {
    double lost, spent; // seconds, fading
    int halvings;
    double until;
    double last_end;    // of a region; 0 before the first
    int proven_threads; // the system has shown that it allows so many
} Contention;

// Threads are numbered below `threads`. A budget of one never enters OpenMP.
void parallel_run(const Job *job, int threads, Contention *contention);

typedef void TaskFunction(void *context, int64_t task);
void parallel_for(int threads, Contention *contention, int64_t task_count, TaskFunction *run,
                  void *context);
