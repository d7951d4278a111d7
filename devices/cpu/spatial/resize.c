// Interpolate and AdaptiveAvgPool, as one pass for each axis that changes.
#include "devices/cpu/spatial/resize.h"

#include "devices/cpu/elementwise/chain.h"
#include "devices/cpu/reduction/reduce.h"

enum { RESIZE_TASK_ELEMENTS = 16 << 10 };
enum { TO, FROM };

typedef struct {
    const Kernels *kernels;
    Blend blend;
    Loops lines;     // over all the axes but the filter's and the innermost run
    int64_t outputs; // along the filter's axis
    int64_t output_step, run;
    Ref input, output;
    int64_t task_count;
} ResizeArgs;

// With one item to a row, vectors would be all but empty.
static void blend_scalars(const Blend *blend, Target to, const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        float sum = 0;
        for (int64_t tap = i * blend->taps; tap < (i + 1) * blend->taps; tap++)
            sum += blend->weights[tap] != 0 ? blend->weights[tap] * from[blend->offsets[tap]] : 0;
        to.data[i * to.row_step] = sum;
    }
}

static void run_resize(const void *step_args, const StepContext *context, int64_t task) {
    const ResizeArgs *args = step_args;
    const int64_t taps = args->blend.taps;
    const Span rows =
        even_part(shape_count(&args->lines.shape) * args->outputs, args->task_count, task);
    for (int64_t row = rows.begin; row < rows.end;) {
        const int64_t first = row % args->outputs;
        const int64_t count = min_i64(args->outputs - first, rows.end - row);
        const Blend blend = {taps, args->blend.offsets + first * taps,
                             args->blend.weights + first * taps};
        int64_t offsets[MOST_OPERANDS];
        loops_offsets(&args->lines, row / args->outputs, offsets);
        const float *from = (const float *)step_address(context, args->input) + offsets[FROM];
        const Target to = {(float *)step_address(context, args->output) + offsets[TO] +
                               first * args->output_step,
                           args->output_step};
        if (args->run == 1)
            blend_scalars(&blend, to, from, count);
        else
            args->kernels->blend(&blend, to, from, (Extent){count, args->run});
        row += count;
    }
}

// The output may have gaps, which cut the runs short.
static void find_lines(const View *output, const View *input, const AxisOrder *order,
                       int filtered_axis, ResizeArgs *args) {
    Shape shape = output->shape;
    shape.dims[filtered_axis] = 1;
    Loops *lines = &args->lines;
    *lines = loops_over_views((View[]){*output, *input}, 2, &shape, order);
    const int last = lines->shape.rank - 1;
    const bool has_run =
        lines->operands[TO].step[last] == 1 && lines->operands[FROM].step[last] == 1;
    args->run = has_run ? lines->shape.dims[last] : 1;
    lines->shape.dims[last] /= args->run;
}

Blend filter_blend(Planner *planner, const ResizeFilter *filter, int64_t step) {
    const int64_t entries = filter->output * filter->taps;
    int64_t *offsets = planner_alloc(planner, entries, sizeof *offsets);
    float *weights = planner_alloc(planner, entries, sizeof *weights);
    for (int64_t i = 0; offsets && weights && i < entries; i++) {
        offsets[i] = filter->sources[i] * step;
        weights[i] = (float)filter->weights[i];
    }
    return (Blend){filter->taps, offsets, weights};
}

static void apply_filter(Planner *planner, const View *output, const View *input,
                         const AxisOrder *order, const ResizeFilter *filter) {
    ResizeArgs args = {.kernels = cpu_of(planner)->kernels,
                       .blend = filter_blend(planner, filter, input->strides.step[filter->axis]),
                       .outputs = filter->output,
                       .output_step = output->strides.step[filter->axis],
                       .input = planner_use(planner, input),
                       .output = planner_use(planner, output)};
    find_lines(output, input, order, filter->axis, &args);
    const int64_t count = shape_count(&output->shape);
    const int64_t cost = max_i64(count, shape_count(&input->shape));
    args.task_count = tasks_over(planner, input, cost / RESIZE_TASK_ELEMENTS, count / args.run);
    const Step step = {.run = run_resize,
                       .task_count = args.task_count,
                       .kernel = "resize",
                       .flops = 2.0 * (double)count * (double)filter->taps};
    planner_add_step(planner, step, &args, sizeof args);
}

static void apply_filters(Planner *planner, const OpCall *call, const Resize *resize) {
    const Value *value = &call->node->outputs[0];
    View view = planner_view(planner, call->node->inputs[0]);
    const AxisOrder order = order_of(&view);
    view = input_in_order(planner, call->node->inputs[0], &order);
    // The innermost pass is the slowest, so it goes where the tensor is smallest.
    const bool grows = tensor_count(&call->out[0]) > tensor_count(&call->in[0]);
    for (int i = 0, last = resize->filter_count - 1; i <= last; i++) {
        const ResizeFilter *filter = &resize->filters[grows ? last - i : i];
        Shape shape = view.shape;
        shape.dims[filter->axis] = filter->output;
        const View next = i == last && call->out[0].type == OVR_F32
                              ? output_in_order(planner, value, &order)
                              : new_in_order(planner, OVR_F32, &shape, &order);
        apply_filter(planner, &next, &view, &order, filter);
        view = next;
    }
    if (call->out[0].type != OVR_F32) {
        Chain chain = chain_over(&view);
        chain_activate(&chain, (Activation){ACTIVATION_ROUND});
        view = chain_emit(planner, &chain);
        view = copy_in_order(planner, &view, call->out[0].type, &order);
    }
    planner_place(planner, value, &view);
}

static bool lower_resize(Planner *planner, const OpCall *call) {
    Resize resize;
    if (!planner_check(planner, resize_describe(call, planner->scratch, &resize)))
        return false;
    apply_filters(planner, call, &resize);
    return true;
}

// Pillow's modes round after each axis.
static bool lower_byte_resize(Planner *planner, const OpCall *call) {
    return call->out[0].type == OVR_U8 && tensor_count(&call->in[0]) > 0 &&
           !resize_is_pillow(((const ResizeAttrs *)call->attrs)->mode) &&
           lower_resize(planner, call);
}

// Each output is the mean of the inputs that its share of the axis touches.
static bool averaging_filter(Planner *planner, ResizeFilter *filter) {
    filter->taps = ceil_div(filter->input, filter->output) + 1;
    int64_t *sources = planner_scratch(planner, filter->output * filter->taps, sizeof *sources);
    double *weights = planner_scratch(planner, filter->output * filter->taps, sizeof *weights);
    if (!sources || !weights)
        return false;
    for (int64_t i = 0; i < filter->output; i++) {
        const int64_t first = i * filter->input / filter->output;
        const int64_t count = ceil_div((i + 1) * filter->input, filter->output) - first;
        for (int64_t tap = 0; tap < count; tap++) {
            sources[i * filter->taps + tap] = first + tap;
            weights[i * filter->taps + tap] = 1 / (double)count;
        }
    }
    filter->sources = sources;
    filter->weights = weights;
    return true;
}

static bool lower_adaptive_pool(Planner *planner, const OpCall *call) {
    const Shape *shape = &call->out[0].shape;
    if (shape_product(shape, AXIS_DEPTH, shape->rank) == 1) {
        const View means =
            reduce_value(planner, call->node->inputs[0], (1U << shape->rank) - (1U << AXIS_DEPTH),
                         (Reduction){REDUCE_SUM, .averages = true});
        planner_place(planner, &call->node->outputs[0], &means);
        return true;
    }
    Resize resize = {0};
    for (int axis = AXIS_DEPTH; axis < shape->rank; axis++) {
        ResizeFilter *filter = &resize.filters[resize.filter_count];
        *filter = (ResizeFilter){axis, call->in[0].shape.dims[axis], shape->dims[axis]};
        if (filter->input != filter->output && averaging_filter(planner, filter))
            resize.filter_count++;
    }
    apply_filters(planner, call, &resize);
    return true;
}

const Lowering resize_lowerings[] = {
    {"Interpolate", ANY_TYPE, lower_byte_resize},
    {"AdaptiveAvgPool", F32_ONLY, lower_adaptive_pool},
    {"Interpolate", F32_ONLY, lower_resize},
    {0},
};
