// One OpenMP region covers a whole job. There is no barrier of threads: a phase is over when its
// tasks are, so a thread that the system has descheduled holds up nobody unless it holds a task.
#include "core/parallel.h"

#include "core/clock.h"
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

enum { SPINS_BEFORE_STEALING = 128, SPINS_BEFORE_YIELD = 1024, PHASE_SHIFT = 36 };

static const double SHORTEST_SLEEP =
    0.001; // seconds; workers spin at least so long before they sleep

// Each thread owns an even, contiguous share of every phase, so it tends to read what it wrote in
// the last one. Between distant cores a cache line takes as long as a small task, so each thread
// writes only its own lines, and takes from another's share only after waiting a while.
typedef struct {
    alignas(CACHE_LINE) atomic_int_fast64_t cursor;   // the phase, and how many tasks are claimed
    alignas(CACHE_LINE) atomic_int_fast64_t finished; // tasks that this thread has run, in all
} Share;

typedef struct {
    const Job *job;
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

// No task of a later phase starts before this holds, so none can be counted in its place.
static bool have_finished(Team *team, int64_t total) {
    for (int i = 0; i < team->threads; i++)
        total -= atomic_load_explicit(&team->shares[i].finished, memory_order_acquire);
    return total <= 0;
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
    atomic_int_fast64_t *finished = &team->shares[thread].finished;
    if (done) // a plain store does not wait for the line to come back from those who watch it
        atomic_store_explicit(finished, atomic_load_explicit(finished, memory_order_relaxed) + done,
                              memory_order_release);
}

static void work(Team *team, int thread) {
    const Job *job = team->job;
    int64_t total = 0;
    for (int phase = 0; phase < job->phase_count; phase++) {
        const int64_t count = job->task_count(job->context, phase);
        total += count;
        run_share(team, thread, phase, count, thread);
        for (int64_t spins = 0; !have_finished(team, total); spins++) {
            for (int i = 1; spins == SPINS_BEFORE_STEALING && count > 1 && i < team->threads; i++)
                run_share(team, (thread + i) % team->threads, phase, count, thread);
            if (spins < SPINS_BEFORE_YIELD)
                relax_processor();
            else
                sched_yield();
        }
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

// Linux may start or wake a worker on the caller's processor though another is idle, and take
// milliseconds to move it.
static void leave_processor(int processor, int threads) {
    cpu_set_t allowed;
    if (processor < 0 || sched_getcpu() != processor ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < threads)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(processor, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

// Returns the seconds that the calling thread spent inside the region.
__attribute__((no_sanitize_thread)) static double run_together(const Job *job, int threads,
                                                               bool may_be_asleep) {
    double inside = 0;
    const int processor = sched_getcpu();
    Team team;
    team.job = job;
    team.threads = threads;
    for (int i = 0; i < threads; i++) {
        atomic_init(&team.shares[i].cursor, 0);
        atomic_init(&team.shares[i].finished, 0);
    }
    HAPPENS_BEFORE(&team.job);
#pragma omp parallel num_threads(threads)
    {
        HAPPENS_AFTER(&team.job);
        const int thread = omp_get_thread_num();
        if (thread == 0) {
            const double start = seconds_now();
            if (may_be_asleep)
                sched_yield(); // to any worker that has woken here
            work(&team, thread);
            inside = seconds_now() - start;
        } else {
            leave_processor(processor, threads);
            work(&team, thread);
        }
        HAPPENS_BEFORE(&team.threads);
    }
    HAPPENS_AFTER(&team.threads);
    return inside;
}

// The caller would spin while it waits for new workers, even for those that need its processor to
// start. With more threads than processors libgomp sleeps instead, so the first team has a spare.
__attribute__((no_sanitize_thread)) static void start_workers(int threads) {
    if (threads != omp_get_num_procs())
        return;
    const int processor = sched_getcpu();
#pragma omp parallel num_threads(threads + 1) firstprivate(processor, threads)
    if (omp_get_thread_num() != 0)
        leave_processor(processor, threads);
}

static void *wait_at(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

// libgomp ends the process if it cannot start a worker, as under a limit on memory or on threads.
static bool can_start(int threads) {
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t trials[MOST_THREADS];
    int started = 0;
    pthread_mutex_lock(&gate);
    while (started < threads && pthread_create(&trials[started], NULL, wait_at, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(trials[i], NULL);
    pthread_mutex_destroy(&gate);
    return started == threads;
}

static void halve_for_a_while(Contention *contention, double now) {
    const double respite = 0.25;
    *contention = (Contention){.halvings = contention->halvings + 1,
                               .until = now + respite,
                               .proven_threads = contention->proven_threads};
}

static int threads_to_use(int budget, Contention *contention, double now) {
    if (now >= contention->until)
        contention->halvings = 0;
    for (;; halve_for_a_while(contention, now)) {
        const int threads = budget >> contention->halvings;
        if (threads <= 1 || threads <= contention->proven_threads)
            return threads;
        if (can_start(threads))
            return contention->proven_threads = threads;
    }
}

// One delay is not enough: any machine has those.
static void note_loss(Contention *contention, double lost, double spent, double now) {
    const double fading = 0.75, longest_loss = 0.002, enough_loss = 0.003;
    contention->lost = contention->lost * fading + (lost < longest_loss ? lost : longest_loss);
    contention->spent = contention->spent * fading + spent;
    if (contention->lost > enough_loss && contention->lost > contention->spent / 16)
        halve_for_a_while(contention, now);
}

void parallel_run(const Job *job, int threads, Contention *contention) {
    if (threads > 1)
        threads = threads_to_use(threads, contention, seconds_now());
    if (threads <= 1) {
        run_alone(job);
        return;
    }
    const double start = seconds_now();
    if (contention->last_end == 0)
        start_workers(threads);
    const double inside = run_together(job, threads, start - contention->last_end > SHORTEST_SLEEP);
    const double end = seconds_now();
    note_loss(contention, end - start - inside, end - start, end);
    contention->last_end = end;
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

void parallel_for(int threads, Contention *contention, int64_t task_count, TaskFunction *run,
                  void *context) {
    Loop loop = {task_count, run, context};
    parallel_run(&(Job){1, loop_task_count, run_loop_task, &loop}, task_count > 1 ? threads : 1,
                 contention);
}
