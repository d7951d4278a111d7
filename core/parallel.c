// One OpenMP region covers a whole job. There is no barrier of threads: a phase is over when its
// tasks are, so a thread that the system has descheduled holds up nobody unless it holds a task.
#include "core/parallel.h"

#include "core/memory.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

// ThreadSanitizer cannot see into the OpenMP library, so it is told that a region's start and end
// order what comes before and after them.
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define HAPPENS_BEFORE(event) __tsan_release(event)
#define HAPPENS_AFTER(event) __tsan_acquire(event)
#else
#define HAPPENS_BEFORE(event) (void)(event)
#define HAPPENS_AFTER(event) (void)(event)
#endif

enum { SPINS_BEFORE_YIELD = 512, PHASE_SHIFT = 36 };

// Each thread owns an even, contiguous share of every phase, so it tends to read what it wrote in
// the last one. Others take from that share only when their own is done.
typedef struct {
    alignas(CACHE_LINE) atomic_int_fast64_t cursor; // the phase, and how many tasks are claimed
} Share;

typedef struct {
    alignas(CACHE_LINE) atomic_int_fast64_t finished; // tasks, over all phases
    alignas(CACHE_LINE) const Job *job;
    int threads;
    Share shares[MOST_THREADS];
} Team;

static void relax_processor(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void wait_for_tasks(Team *team, int64_t total) {
    for (int64_t spins = 0; atomic_load_explicit(&team->finished, memory_order_acquire) < total;
         spins++) {
        if (spins < SPINS_BEFORE_YIELD)
            relax_processor();
        else
            sched_yield();
    }
}

// The next unclaimed task of a share of `size` tasks, or -1.
static int64_t claim(Share *share, int phase, int64_t size) {
    const int64_t start = (int64_t)phase << PHASE_SHIFT;
    int_fast64_t seen = atomic_load_explicit(&share->cursor, memory_order_relaxed);
    for (;;) {
        const int64_t next = seen > start ? seen : start;
        if (next - start >= size)
            return -1;
        if (atomic_compare_exchange_weak_explicit(&share->cursor, &seen, next + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
            return next - start;
    }
}

static void run_share(Team *team, int owner, int phase, int64_t count, int thread) {
    const int64_t begin = (count * owner + team->threads - 1) / team->threads;
    const int64_t end = (count * (owner + 1) + team->threads - 1) / team->threads;
    int64_t done = 0;
    for (int64_t task; (task = claim(&team->shares[owner], phase, end - begin)) >= 0; done++)
        team->job->run(team->job->context, phase, begin + task, thread);
    if (done)
        atomic_fetch_add_explicit(&team->finished, done, memory_order_acq_rel);
}

static void work(Team *team, int thread) {
    const Job *job = team->job;
    int64_t total = 0;
    for (int phase = 0; phase < job->phase_count; phase++) {
        const int64_t count = job->task_count(job->context, phase);
        const int shares = count > 1 ? team->threads : thread == 0;
        total += count;
        for (int i = 0; i < shares; i++) {
            if (i && atomic_load_explicit(&team->finished, memory_order_relaxed) >= total)
                break;
            run_share(team, (thread + i) % team->threads, phase, count, thread);
        }
        wait_for_tasks(team, total);
    }
}

// A forked child has none of the parent's threads, and would wait for them for ever. So the pool
// is dissolved before a fork; both sides make a new one when they next need it.
static void dissolve_pool(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(dissolve_pool, NULL, NULL);
}

static void run_alone(const Job *job) {
    for (int phase = 0; phase < job->phase_count; phase++) {
        const int64_t count = job->task_count(job->context, phase);
        for (int64_t task = 0; task < count; task++)
            job->run(job->context, phase, task, 0);
    }
}

__attribute__((no_sanitize_thread)) static void run_together(const Job *job, int threads) {
    Team team;
    team.job = job;
    team.threads = threads;
    atomic_init(&team.finished, 0);
    for (int i = 0; i < threads; i++)
        atomic_init(&team.shares[i].cursor, 0);
    HAPPENS_BEFORE(&team.job);
#pragma omp parallel num_threads(threads)
    {
        HAPPENS_AFTER(&team.job);
        work(&team, omp_get_thread_num());
        HAPPENS_BEFORE(&team.threads);
    }
    HAPPENS_AFTER(&team.threads);
}

void parallel_run(const Job *job, int threads) {
    if (threads > 1)
        run_together(job, threads);
    else
        run_alone(job);
}

typedef struct {
    int64_t task_count;
    TaskFunction *run;
    void *context;
} Loop;

static int64_t loop_task_count(void *context, int phase) {
    (void)phase;
    return ((const Loop *)context)->task_count;
}

static void run_loop_task(void *context, int phase, int64_t task, int thread) {
    (void)phase;
    (void)thread;
    const Loop *loop = context;
    loop->run(loop->context, task);
}

void parallel_for(int threads, int64_t task_count, TaskFunction *run, void *context) {
    Loop loop = {task_count, run, context};
    parallel_run(&(Job){1, loop_task_count, run_loop_task, &loop}, task_count > 1 ? threads : 1);
}
