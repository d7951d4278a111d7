#include "devices/cpu/shares.h"

#include "devices/fallback.h"

typedef struct {
    StepCall call;
    Share share;
    Ref statuses; // a byte for each task
} SharesArgs;

static void run_share(const void *step_args, const StepContext *context, int64_t task) {
    const SharesArgs *args = step_args;
    Share share = args->share;
    share.index = task;
    Arena scratch = {0};
    Error unused;
    OpCall call;
    Status status = step_call_open(&args->call, context, &scratch, &unused, &call);
    if (status == OVR_OK)
        status = share.run(&call, &share);
    ((uint8_t *)step_address(context, args->statuses))[task] = status;
    arena_free(&scratch);
}

// Evaluating the whole gives the same error whichever shares failed, in terms of the real shapes.
static void report_failure(const void *step_args, const StepContext *context, int64_t task) {
    const SharesArgs *args = step_args;
    const uint8_t *statuses = step_address(context, args->statuses);
    int64_t first = 0;
    while (first < args->share.count - 1 && statuses[first] == OVR_OK)
        first++;
    if (statuses[first] == OVR_NO_MEMORY)
        context->evaluation->status = NO_MEMORY(context->evaluation->error);
    else if (statuses[first] != OVR_OK)
        run_evaluation(&args->call, context, task);
}

static void add_step(Planner *planner, Step step, Share share, const View *views,
                     const View *statuses) {
    const SharesArgs args = {step_call_use(planner, planner->node, views), share,
                             planner_use(planner, statuses)};
    planner_add_step(planner, step, &args, sizeof args);
}

void lower_in_shares(Planner *planner, const View *views, Share share, const char *kernel) {
    if (!views)
        return;
    share.kernels = cpu_of(planner)->kernels;
    const View statuses = planner_new_dense(planner, OVR_U8, &SHAPE(share.count));
    add_step(planner, (Step){.run = run_share, .task_count = share.count, .kernel = kernel}, share,
             views, &statuses);
    add_step(planner, (Step){.run = report_failure, .task_count = 1, .kernel = "share check"},
             share, views, &statuses);
    evaluation_place(planner, planner->node, views);
}
