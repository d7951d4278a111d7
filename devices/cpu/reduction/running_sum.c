// CumSum of floats, with the sums in double as in the op's own evaluation.
#include "core/inline.h"
#include "devices/cpu/layout/loops.h"
#include "devices/cpu/reduction/reduce.h"
#include "ops/reduce.h"
#include "ops/support.h"

enum { SUMS_AT_ONCE = 64, ROWS_AT_ONCE = 4, SUM_TASK_ELEMENTS = 16 << 10 };

typedef struct {
    CumSumAttrs attrs;
    AxisSplit split;
    int64_t strips, task_count;
    Ref input, output;
} RunningSumArgs;

// Takes `width` sums side by side, whose terms lie `gap` apart.
ALWAYS_INLINE void sum_strip(const RunningSumArgs *args, float *to, const float *from,
                             int64_t width, int64_t gap) {
    const int64_t extent = args->split.extent;
    const int64_t step = args->attrs.reverse ? -args->split.inner : args->split.inner;
    const bool exclusive = args->attrs.exclusive;
    double sums[SUMS_AT_ONCE];
#pragma GCC unroll 4
    for (int64_t i = 0; i < width; i++)
        sums[i] = 0;
    for (int64_t done = 0, at = step < 0 ? (1 - extent) * step : 0; done < extent;
         done++, at += step) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < width; i++) {
            const double before = sums[i];
            sums[i] += from[at + i * gap];
            to[at + i * gap] = (float)(exclusive ? before : sums[i]);
        }
    }
}

static void run_running_sum(const void *step_args, const StepContext *context, int64_t task) {
    const RunningSumArgs *args = step_args;
    const AxisSplit *split = &args->split;
    const Span span = even_part(split->outer * args->strips, args->task_count, task);
    for (int64_t index = span.begin; index < span.end; index++) {
        const int64_t column = index % args->strips * SUMS_AT_ONCE;
        const int64_t start = index / args->strips * split->extent * split->inner + column;
        float *to = (float *)step_address(context, args->output) + start;
        const float *from = (const float *)step_address(context, args->input) + start;
        if (split->inner > 1) {
            sum_strip(args, to, from, min_i64(SUMS_AT_ONCE, split->inner - column), 1);
        } else if (index + ROWS_AT_ONCE <=
                   span.end) { // each addition waits for the last of its row
            sum_strip(args, to, from, ROWS_AT_ONCE, split->extent);
            index += ROWS_AT_ONCE - 1;
        } else {
            sum_strip(args, to, from, 1, 0);
        }
    }
}

static bool lower_running_sum(Planner *planner, const OpCall *call) {
    unsigned axes = 1;
    if (call->in_count > 1 &&
        (!op_has_values(call, INPUT(1)) || reduce_axes(call, &axes) != OVR_OK))
        return false;
    View input;
    AxisOrder order;
    RunningSumArgs args = {
        *(const CumSumAttrs *)call->attrs,
        input_around(planner, call->node->inputs[0], axes, false, &input, &order)};
    const View output = new_in_order(planner, OVR_F32, &input.shape, &order);
    args.strips = ceil_div(args.split.inner, SUMS_AT_ONCE);
    args.task_count = tasks_over(planner, &input, shape_count(&input.shape) / SUM_TASK_ELEMENTS,
                                 args.split.outer * args.strips);
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    planner_add_step(
        planner,
        (Step){.run = run_running_sum, .task_count = args.task_count, .kernel = "running sum"},
        &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering running_sum_lowerings[] = {
    {"CumSum", F32_ONLY, lower_running_sum},
    {0},
};
