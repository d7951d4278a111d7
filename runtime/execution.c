#include "runtime/execution.h"

#include "core/clock.h"

#include <stdatomic.h>

typedef struct {
    const Plan *plan;
    const Step *steps;
    void *const *bases;
    char *scratch;
    Evaluation *evaluation;
    const Step *end; // of those to run
    atomic_bool is_stopped;
} Run;

static int64_t count_tasks(void *context, int phase) {
    const Step *step = &((const Run *)context)->steps[phase];
    return phase > 0 && step->joins_previous ? 0 : step->task_count;
}

static void run_task(void *context, int phase, int64_t task, int thread) {
    Run *run = context;
    const ovr_observer *observer = run->evaluation->observer;
    if (thread == 0 && task == 0 && observer->should_stop && !run->is_stopped &&
        observer->should_stop(observer->user))
        run->is_stopped = true;
    const Step *step = &run->steps[phase];
    const StepContext step_context = {run->plan->buffers, run->bases,
                                      run->scratch + thread * run->plan->scratch_bytes,
                                      run->evaluation};
    if (run->evaluation->status != OVR_OK || run->is_stopped)
        return;
    do
        step->run(step->args, &step_context, task);
    while (++step < run->end && step->joins_previous);
}

static Status outcome(const Run *run) {
    if (!run->is_stopped)
        return run->evaluation->status;
    error_format(run->evaluation->error, "the run was stopped");
    return OVR_STOPPED;
}

void report_step(const Session *session, const Step *step, double start) {
    if (!session->observer.on_step)
        return;
    const ovr_step_report report = {step->last_node->name, step->node->op->name, step->kernel,
                                    seconds_now() - start, step->flops};
    session->observer.on_step(session->observer.user, &report);
}

void report_activation(const Session *session, const Value *value, const Tensor *tensor) {
    if (!session->observer.on_activation)
        return;
    const Node *node = value->producer;
    const ovr_activation activation = {node->name,   node->op->name,    value->index,
                                       value->names, value->name_count, *tensor};
    session->observer.on_activation(session->observer.user, &activation);
}

static Status report_tap(const Run *run, const Tap *tap, Session *session) {
    const View *view = &tap->view;
    const StepContext context = {.buffers = run->plan->buffers, .bases = run->bases};
    const Tensor buffer = {.type = view->type,
                           .data = step_address(&context, (Ref){view->buffer, 0})};
    const Strides dense = strides_dense(&view->shape);
    Tensor plain = {view->type, view->shape, NULL};
    TRY(tensor_allocate(&plain, &session->evaluation.scratch, session->evaluation.error));
    strided_copy(&plain, &dense, &buffer, &view->strides, &view->shape);
    report_activation(session, tap->value, &plain);
    arena_reset(&session->evaluation.scratch);
    return OVR_OK;
}

static Status run_observed(Run *run, int threads, Session *session) {
    const Plan *plan = run->plan;
    for (int done = 0, tap = 0;; done++) {
        for (; tap < plan->tap_count && plan->taps[tap].steps_done == done; tap++)
            TRY(report_tap(run, &plan->taps[tap], session));
        if (done == plan->step_count)
            return OVR_OK;
        run->steps = &plan->steps[done];
        run->end = run->steps + 1;
        const double start = seconds_now();
        parallel_run(&(Job){1, count_tasks, run_task, run},
                     run->steps->task_count > 1 ? threads : 1, &session->contention);
        TRY(outcome(run));
        report_step(session, run->steps, start);
    }
}

Status plan_execute(const Plan *plan, void **bases, int threads, Session *session) {
    threads = plan->is_parallel ? threads : 1;
    TRY(buffer_reserve(&session->arena, plan->arena_bytes + threads * plan->scratch_bytes,
                       session->evaluation.error));
    bases[BASE_ARENA] = session->arena.data;
    char *lender = bases[plan->lender];
    bases[BASE_BORROWED] = lender + -(uintptr_t)lender % CACHE_LINE;
    session->evaluation.status = OVR_OK;
    session->evaluation.observer = &session->observer;
    Run run = {plan,
               plan->steps,
               bases,
               (char *)session->arena.data + plan->arena_bytes,
               &session->evaluation,
               plan->step_count ? plan->steps + plan->step_count : NULL};
    if (session->observer.on_step || session->observer.on_activation)
        return run_observed(&run, threads, session);
    parallel_run(&(Job){plan->step_count, count_tasks, run_task, &run}, threads,
                 &session->contention);
    return outcome(&run);
}
