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

// Threads are numbered below `threads`. A budget of one never enters OpenMP.
void parallel_run(const Job *job, int threads);

typedef void TaskFunction(void *context, int64_t task);
void parallel_for(int threads, int64_t task_count, TaskFunction *run, void *context);
