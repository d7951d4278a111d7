// Interpolate, as one pass for each axis that changes.
#include "ops/resize.h"

#include "devices/cpu/layout.h"
#include "devices/cpu/loops.h"

enum { RESIZE_TASK_ELEMENTS = 16 << 10 };

typedef struct {
    const Kernels *kernels;
    Blend blend;
    AxisSplit split; // of the input
    int64_t outputs;
    Ref input, output;
    int64_t task_count;
} ResizeArgs;

// With one item to a row, vectors would be all but empty.
static void blend_scalars(const Blend *blend, float *to, const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        float sum = 0;
        for (int64_t tap = i * blend->taps; tap < (i + 1) * blend->taps; tap++)
            sum += blend->weights[tap] != 0 ? blend->weights[tap] * from[blend->offsets[tap]] : 0;
        to[i] = sum;
    }
}

static void run_resize(const void *step_args, const StepContext *context, int64_t task) {
    const ResizeArgs *args = step_args;
    const int64_t inner = args->split.inner;
    const Span rows = even_part(args->split.outer * args->outputs, args->task_count, task);
    for (int64_t row = rows.begin; row < rows.end;) {
        const int64_t first = row % args->outputs;
        const int64_t count = min_i64(args->outputs - first, rows.end - row);
        const int64_t taps = args->blend.taps;
        const Blend blend = {taps, args->blend.offsets + first * taps,
                             args->blend.weights + first * taps};
        const float *from = (const float *)step_address(context, args->input) +
                            row / args->outputs * args->split.extent * inner;
        float *to = (float *)step_address(context, args->output) + row * inner;
        if (inner == 1)
            blend_scalars(&blend, to, from, count);
        else
            args->kernels->blend(&blend, (Target){to, inner}, from, (Extent){count, inner});
        row += count;
    }
}

static View apply_filter(Planner *planner, const View *input, const AxisOrder *order,
                         const ResizeFilter *filter) {
    Shape shape = input->shape;
    const int64_t inner = order_strides(order, &shape).step[filter->axis];
    const AxisSplit split = {shape_count(&shape) / filter->input / inner, filter->input, inner};
    shape.dims[filter->axis] = filter->output;
    const View output = new_in_order(planner, OVR_F32, &shape, order);
    const int64_t entries = filter->output * filter->taps;
    int64_t *offsets = planner_alloc(planner, entries, sizeof *offsets);
    float *weights = planner_alloc(planner, entries, sizeof *weights);
    for (int64_t i = 0; offsets && weights && i < entries; i++) {
        offsets[i] = filter->sources[i] * inner;
        weights[i] = (float)filter->weights[i];
    }
    const ResizeArgs args = {
        cpu_of(planner)->kernels,
        {filter->taps, offsets, weights},
        split,
        filter->output,
        planner_use(planner, input),
        planner_use(planner, &output),
        clamp_i64(shape_count(&shape) / RESIZE_TASK_ELEMENTS, 1, split.outer * filter->output)};
    const Step step = {.run = run_resize,
                       .task_count = args.task_count,
                       .kernel = "resize",
                       .flops = 2.0 * (double)shape_count(&shape) * (double)filter->taps};
    planner_add_step(planner, step, &args, sizeof args);
    return output;
}

bool lower_resize(Planner *planner, const OpCall *call) {
    Resize resize;
    if (!planner_check(planner, resize_describe(call, planner->scratch, &resize)))
        return false;
    View view = planner_view(planner, call->node->inputs[0]);
    const AxisOrder order = order_of(&view);
    view = input_in_order(planner, call->node->inputs[0], &order);
    // The innermost pass is the slowest, so it goes where the tensor is smallest.
    const bool grows = tensor_count(&call->out[0]) > tensor_count(&call->in[0]);
    for (int i = 0; i < resize.filter_count; i++)
        view = apply_filter(planner, &view, &order,
                            &resize.filters[grows ? resize.filter_count - 1 - i : i]);
    planner_place(planner, &call->node->outputs[0], &view);
    return true;
}
