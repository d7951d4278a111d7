// MaxPool and AvgPool, channels-last.
#include "ops/pooling.h"

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

enum { POOL_TASK_READS = 8 << 10 };
enum { X = WINDOW_X };

typedef struct {
    const Kernels *kernels;
    ReduceKind kind;
    bool exclude_pad;
    Window window;
    Ref input, output;
    Strides input_strides, output_strides;
    int64_t channels;
    int64_t line_count, task_count;
    Span whole; // the outputs of a line whose windows lie wholly inside it
} PoolArgs;

// Narrows the block's window to what lies inside the input along one axis, and returns its offset.
static int64_t clip_window(const PoolArgs *args, int axis, int64_t output, PoolBlock *block) {
    const Window *window = &args->window;
    const Span taps = window_taps(window, axis, output);
    const int64_t step = args->input_strides.step[AXIS_DEPTH + axis];
    block->taps[axis] = taps.end - taps.begin;
    block->tap_steps[axis] = window->dilation[axis] * step;
    if (args->kind == REDUCE_SUM)
        block->scale /= (float)pool_divisor(window, args->exclude_pad, axis, output);
    const int64_t first = output * window->stride[axis] + taps.begin * window->dilation[axis] -
                          window->pad_begin[axis];
    return block->taps[axis] ? first * step : 0;
}

static void pool_line(const PoolArgs *args, const StepContext *context, int64_t line) {
    const Window *window = &args->window;
    const int64_t *out = args->output_strides.step;
    const int64_t y = line % window->output[1];
    const int64_t z = line / window->output[1] % window->output[0];
    const int64_t item = line / window->output[1] / window->output[0];
    PoolBlock across = {.kind = args->kind,
                        .channels = args->channels,
                        .input = step_address(context, args->input),
                        .input_step = window->stride[X] * args->input_strides.step[AXIS_WIDTH],
                        .scale = 1,
                        .output = step_address(context, args->output),
                        .output_step = out[AXIS_WIDTH]};
    const int64_t offset =
        clip_window(args, 0, z, &across) + item * args->input_strides.step[AXIS_BATCH];
    across.input += offset + clip_window(args, 1, y, &across);
    across.output += item * out[AXIS_BATCH] + z * out[AXIS_DEPTH] + y * out[AXIS_HEIGHT];
    for (int64_t x = 0; x < window->output[X];) {
        PoolBlock block = across;
        block.pixels = x >= args->whole.begin && x < args->whole.end ? args->whole.end - x : 1;
        block.input += clip_window(args, X, x, &block);
        block.output += x * out[AXIS_WIDTH];
        args->kernels->pool(&block);
        x += block.pixels;
    }
}

static void run_pool(const void *step_args, const StepContext *context, int64_t task) {
    const PoolArgs *args = step_args;
    const Span lines = even_part(args->line_count, args->task_count, task);
    for (int64_t line = lines.begin; line < lines.end; line++)
        pool_line(args, context, line);
}

static void emit(Planner *planner, PoolArgs args, const View *input, const View *output) {
    const Window *window = &args.window;
    const double reads =
        (double)shape_count(&output->shape) * (double)window_volume(window->kernel);
    args.input = planner_use(planner, input);
    args.output = planner_use(planner, output);
    args.input_strides = view_as_volume(input).strides;
    args.output_strides = view_as_volume(output).strides;
    args.line_count = input->shape.dims[AXIS_BATCH] * window->output[0] * window->output[1];
    args.task_count = task_count_for(
        planner, min_i64(saturating_truncate(reads / POOL_TASK_READS), args.line_count), 16);
    args.whole = window_clip(-window->pad_begin[X], window->stride[X], window->output[X],
                             max_i64(window->input[X] - window_span(window, X) + 1, 0));
    const Step step = {
        .run = run_pool, .task_count = args.task_count, .kernel = "pool", .flops = reads};
    planner_add_step(planner, step, &args, sizeof args);
}

static void pass_over_axis(Window *window, int axis, int64_t extent) {
    window->input[axis] = window->output[axis] = extent;
    window->kernel[axis] = window->stride[axis] = window->dilation[axis] = 1;
    window->pad_begin[axis] = window->pad_end[axis] = 0;
}

// Tall windows that overlap much take far fewer reads if the lines are pooled first.
static View pool_lines(Planner *planner, PoolArgs *args, const View *input,
                       const AxisOrder *order) {
    PoolArgs lines = *args;
    for (int axis = 0; axis < X; axis++)
        pass_over_axis(&lines.window, axis, args->window.input[axis]);
    pass_over_axis(&args->window, X, args->window.output[X]);
    Shape shape = input->shape;
    shape.dims[shape.rank - 1] = args->window.output[X];
    const View pooled = new_in_order(planner, OVR_F32, &shape, order);
    emit(planner, lines, input, &pooled);
    return pooled;
}

static bool lower_pool(Planner *planner, const OpCall *call) {
    enum { MOST_OVERLAP = 4 };
    const Node *node = call->node;
    PoolArgs args = {.kernels = cpu_of(planner)->kernels,
                     .kind = node_is(node, "MaxPool") ? REDUCE_MAXIMUM : REDUCE_SUM,
                     .exclude_pad = ((const PoolAttrs *)call->attrs)->exclude_pad,
                     .channels = call->in[0].shape.dims[AXIS_CHANNEL]};
    const Window *window = &args.window;
    if ((call->out_count > 1 && node->outputs[1].uses) ||
        !planner_check(planner, pool_geometry(call, &args.window)))
        return false;
    View input = input_contiguous(planner, node->inputs[0], AXIS_CHANNEL);
    const AxisOrder order = order_channels_last(input.shape.rank);
    if (window->kernel[X] > MOST_OVERLAP && window->output[WINDOW_Y] > MOST_OVERLAP &&
        window->kernel[WINDOW_Y] / window->stride[WINDOW_Y] > MOST_OVERLAP)
        input = pool_lines(planner, &args, &input, &order);
    const View output = output_in_order(planner, &node->outputs[0], &order);
    emit(planner, args, &input, &output);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering pooling_lowerings[] = {
    {"MaxPool", F32_ONLY, lower_pool},
    {"AvgPool", F32_ONLY, lower_pool},
    {0},
};
