// Sharing an op's own `evaluate` among the threads.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "devices/fallback.h"

#include <string.h>

// Slices of about this size stay in the cache, with whatever scratch memory the op takes for them.
enum { SLICE_ELEMENTS = 8 << 10 };

typedef struct {
    StepCall call;
    OpSlicing slicing;
    int64_t slices, parts, task_count; // each call of `evaluate` takes a part of the slices
    Ref failures;                      // a flag for each task
} SlicesArgs;

static void narrow_to(Tensor *tensor, int axes, int64_t slices, Span span) {
    const int64_t slice_size = tensor_count(tensor) / slices;
    tensor->data = (char *)tensor->data + type_bytes(tensor->type, span.begin * slice_size);
    for (int axis = 0; axis < axes; axis++)
        tensor->shape.dims[axis] = axis == axes - 1 ? span.end - span.begin : 1;
}

static Status evaluate_slices(const SlicesArgs *args, const StepContext *context, Span span,
                              Arena *scratch) {
    Error unused;
    OpCall call;
    TRY(step_call_open(&args->call, context, scratch, &unused, &call));
    for (int i = 0; i < call.in_count; i++)
        if (args->slicing.inputs >> i & 1)
            narrow_to((Tensor *)&call.in[i], args->slicing.axes, args->slices, span);
    for (int i = 0; i < call.out_count; i++)
        narrow_to(&call.out[i], args->slicing.axes, args->slices, span);
    return call.node->op->evaluate(&call);
}

static void run_slices(const void *step_args, const StepContext *context, int64_t task) {
    const SlicesArgs *args = step_args;
    const Span parts = even_part(args->parts, args->task_count, task);
    Arena scratch = {0};
    Status status = OVR_OK;
    for (int64_t part = parts.begin; part < parts.end && status == OVR_OK; part++) {
        status =
            evaluate_slices(args, context, even_part(args->slices, args->parts, part), &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    ((bool *)step_address(context, args->failures))[task] = status != OVR_OK;
}

// Evaluating the whole gives the same error whichever slices failed, in terms of the real shapes.
static void repeat_if_failed(const void *step_args, const StepContext *context, int64_t task) {
    const SlicesArgs *args = step_args;
    if (memchr(step_address(context, args->failures), true, args->task_count))
        run_evaluation(&args->call, context, task);
}

// Keeps the axes on which the tensors agree, and returns the largest count of elements.
static int64_t fit_slicing(const OpCall *call, OpSlicing *slicing) {
    int64_t largest = 0;
    for (int i = 0; i < call->in_count + call->out_count; i++) {
        const Tensor *tensor = i < call->in_count ? &call->in[i] : &call->out[i - call->in_count];
        if (i < call->in_count && !(slicing->inputs >> i & 1))
            continue;
        const int most =
            type_bits(tensor->type) % 8 ? 0 : (int)min_i64(slicing->axes, tensor->shape.rank);
        slicing->axes = 0;
        while (slicing->axes < most &&
               tensor->shape.dims[slicing->axes] == call->out[0].shape.dims[slicing->axes])
            slicing->axes++;
        largest = max_i64(largest, tensor_count(tensor));
    }
    return largest;
}

static void add_step(Planner *planner, Step step, SlicesArgs args, const View *views,
                     const View *failures) {
    args.call = step_call_use(planner, planner->node, views);
    args.failures = planner_use(planner, failures);
    planner_add_step(planner, step, &args, sizeof args);
}

bool lower_in_slices(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    SlicesArgs args = {.slicing = node->op->slicing ? node->op->slicing(call) : (OpSlicing){0}};
    const int64_t elements = args.slicing.axes ? fit_slicing(call, &args.slicing) : 0;
    args.slices = shape_product(&call->out[0].shape, 0, args.slicing.axes);
    args.parts = min_i64(elements / SLICE_ELEMENTS, args.slices);
    const View *views = args.parts > 1 ? evaluation_views(planner, node, 0) : NULL;
    if (!views)
        return false;
    args.task_count = task_count_for(planner, args.parts, 4);
    const View failures = planner_new_dense(planner, OVR_BOOLEAN, &SHAPE(args.task_count));
    add_step(planner,
             (Step){.run = run_slices, .task_count = args.task_count, .kernel = "sliced reference"},
             args, views, &failures);
    add_step(planner, (Step){.run = repeat_if_failed, .task_count = 1, .kernel = "slice check"},
             args, views, &failures);
    evaluation_place(planner, node, views);
    return true;
}
