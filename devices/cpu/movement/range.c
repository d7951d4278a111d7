// Range, in the types that models count in.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/number.h"

enum { START, STOP, STEP };
enum { TASK_ELEMENTS = 16 << 10 };

typedef struct {
    ElementType type;
    Number start, step;
    Ref output;
    int64_t count, task_count;
} RangeArgs;

static void count_floats(float *to, Span span, double start, double step) {
#pragma GCC unroll 4
    for (int64_t i = span.begin; i < span.end; i++)
        to[i] = (float)(start + (double)i * step);
}

static void count_longs(uint64_t *to, Span span, uint64_t start, uint64_t step) {
#pragma GCC unroll 4
    for (int64_t i = span.begin; i < span.end; i++)
        to[i] = start + i * step;
}

static void count_ints(uint32_t *to, Span span, uint64_t start, uint64_t step) {
#pragma GCC unroll 4
    for (int64_t i = span.begin; i < span.end; i++)
        to[i] = (uint32_t)(start + i * step);
}

static void run_range(const void *step_args, const StepContext *context, int64_t task) {
    const RangeArgs *args = step_args;
    const Span span = even_part(args->count, args->task_count, task);
    void *to = step_address(context, args->output);
    if (args->type == OVR_F32)
        count_floats(to, span, args->start.real, args->step.real);
    else if (args->type == OVR_I64)
        count_longs(to, span, args->start.natural, args->step.natural);
    else
        count_ints(to, span, args->start.natural, args->step.natural);
}

static bool lower_range(Planner *planner, const OpCall *call) {
    const Tensor *range = &call->out[0];
    if (range->type != OVR_F32 && range->type != OVR_I64 && range->type != OVR_I32)
        return false;
    const ElementType kind = number_kind(range->type);
    const View output = planner_new_dense(planner, range->type, &range->shape);
    const RangeArgs args = {range->type,
                            scalar_as(kind, &call->in[START]),
                            scalar_as(kind, &call->in[STEP]),
                            planner_use(planner, &output),
                            tensor_count(range),
                            task_count_for(planner, tensor_count(range) / TASK_ELEMENTS, 4)};
    planner_add_step(planner,
                     (Step){.run = run_range, .task_count = args.task_count, .kernel = "range"},
                     &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering range_lowerings[] = {
    {"Range", ANY_TYPE, lower_range},
    {0},
};
