// MaxPool and AvgPool, channels-last or plane by plane.
#include "ops/pooling.h"

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

enum { POOL_TASK_READS = 8 << 10, CACHED_FLOATS = 3 << 10 };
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
    Span whole[WINDOW_AXES]; // the outputs whose windows lie wholly inside the input
    PlanePool planes;        // if it has scales, each channel has lines of its own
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

// How many windows are clipped as this one is.
static int64_t alike_from(const PoolArgs *args, int axis, int64_t output) {
    const Span whole = args->whole[axis];
    return output >= whole.begin && output < whole.end ? whole.end - output : 1;
}

// The block for a line of outputs, with its window clipped along the other two axes.
static PoolBlock line_block(const PoolArgs *args, const StepContext *context, int64_t line) {
    const Window *window = &args->window;
    const int64_t *in = args->input_strides.step, *out = args->output_strides.step;
    const int64_t planes = args->planes.scales ? args->channels : 1;
    const int64_t y = line % window->output[WINDOW_Y];
    const int64_t z = line / window->output[WINDOW_Y] % window->output[WINDOW_Z];
    const int64_t image = line / window->output[WINDOW_Y] / window->output[WINDOW_Z];
    const int64_t item = image / planes, plane = image % planes;
    PoolBlock block = {.kind = args->kind,
                       .input = step_address(context, args->input),
                       .scale = 1,
                       .output = step_address(context, args->output)};
    const int64_t offset = clip_window(args, WINDOW_Z, z, &block);
    block.input += offset + clip_window(args, WINDOW_Y, y, &block) + item * in[AXIS_BATCH] +
                   plane * in[AXIS_CHANNEL];
    block.output += item * out[AXIS_BATCH] + plane * out[AXIS_CHANNEL] + z * out[AXIS_DEPTH] +
                    y * out[AXIS_HEIGHT];
    return block;
}

static void pool_pixels(const PoolArgs *args, PoolBlock line) {
    const Window *window = &args->window;
    line.channels = args->channels;
    line.input_step = window->stride[X] * args->input_strides.step[AXIS_WIDTH];
    line.output_step = args->output_strides.step[AXIS_WIDTH];
    for (int64_t x = 0; x < window->output[X];) {
        PoolBlock block = line;
        block.pixels = alike_from(args, X, x);
        const int64_t offset = clip_window(args, X, x, &block);
        block.input += offset;
        block.output += x * line.output_step;
        args->kernels->pool(&block);
        x += block.pixels;
    }
}

static int64_t lines_at_once(const PlanePool *planes) {
    return ceil_div(CACHED_FLOATS, plane_pool_room(planes));
}

// Takes some of the lines, and returns how many.
static int64_t pool_plane(const PoolArgs *args, const StepContext *context, Span lines) {
    const Window *window = &args->window;
    PlanePool pool = args->planes;
    PoolBlock *across = &pool.across;
    *across = line_block(args, context, lines.begin);
    across->channels = window->input[X];
    across->pixels = min_i64(min_i64(lines.end - lines.begin, lines_at_once(&pool)),
                             alike_from(args, WINDOW_Y, lines.begin % window->output[WINDOW_Y]));
    across->input_step = window->stride[WINDOW_Y] * args->input_strides.step[AXIS_HEIGHT];
    across->output_step = args->output_strides.step[AXIS_HEIGHT];
    across->taps[X] = across->taps[WINDOW_Y]; // the kernel's innermost loop
    across->tap_steps[X] = across->tap_steps[WINDOW_Y];
    across->taps[WINDOW_Y] = 1;
    pool.room = context->scratch;
    args->kernels->pool_plane(&pool);
    return across->pixels;
}

static void run_planes(const void *step_args, const StepContext *context, int64_t task) {
    const PoolArgs *args = step_args;
    for (Span lines = even_part(args->line_count, args->task_count, task); lines.begin < lines.end;)
        lines.begin += pool_plane(args, context, lines);
}

static void run_pixels(const void *step_args, const StepContext *context, int64_t task) {
    const PoolArgs *args = step_args;
    const Span lines = even_part(args->line_count, args->task_count, task);
    for (int64_t line = lines.begin; line < lines.end; line++)
        pool_pixels(args, line_block(args, context, line));
}

static void emit(Planner *planner, PoolArgs args, const View *input, const View *output) {
    const Window *window = &args.window;
    const double reads =
        (double)shape_count(&output->shape) * (double)window_volume(window->kernel);
    args.input = planner_use(planner, input);
    args.output = planner_use(planner, output);
    args.input_strides = view_as_volume(input).strides;
    args.output_strides = view_as_volume(output).strides;
    args.line_count = input->shape.dims[AXIS_BATCH] * window->output[WINDOW_Z] *
                      window->output[WINDOW_Y] * (args.planes.scales ? args.channels : 1);
    args.task_count = tasks_over(
        planner, input, saturating_truncate(reads / (args.planes.scales ? 4 : 1) / POOL_TASK_READS),
        args.line_count);
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        args.whole[axis] =
            window_clip(-window->pad_begin[axis], window->stride[axis], window->output[axis],
                        max_i64(window->input[axis] - window_span(window, axis) + 1, 0));
    Step step = {
        .run = run_pixels, .task_count = args.task_count, .kernel = "pool", .flops = reads};
    if (args.planes.scales) {
        step.run = run_planes;
        step.kernel = "plane pool";
        step.scratch_bytes =
            lines_at_once(&args.planes) * plane_pool_room(&args.planes) * sizeof(float);
    }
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

// Planes stay planes if their lines fill vectors, unless many channels have short lines.
static bool suits_planes(const PoolArgs *args, const View *input) {
    enum { LONG_LINE = 64, MOST_STRIDE = 1 << 10 };
    const Window *window = &args->window;
    const int64_t width = window->input[X], lanes = args->kernels->lanes;
    return view_is_contiguous(input, input->shape.rank - 1) &&
           width >= (args->channels < lanes ? lanes : LONG_LINE) &&
           window->stride[X] <= MOST_STRIDE && window->pad_begin[X] >= 0 &&
           window->pad_begin[X] + window->pad_end[X] + window_span(window, X) <= 3 * width;
}

static PlanePool describe_planes(Planner *planner, const PoolArgs *args) {
    const Window *window = &args->window;
    float *scales = planner_alloc(planner, window->output[X], sizeof *scales);
    for (int64_t x = 0; scales && x < window->output[X]; x++) {
        PoolBlock block = {.scale = 1};
        clip_window(args, X, x, &block);
        scales[x] = block.scale;
    }
    return (PlanePool){{.channels = window->input[X]},
                       window->kernel[X],
                       window->stride[X],
                       window->dilation[X],
                       window->pad_begin[X],
                       window->output[X],
                       scales};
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
    View input = planner_view(planner, node->inputs[0]);
    const int rank = input.shape.rank;
    const bool by_planes = suits_planes(&args, &input);
    const AxisOrder order = by_planes ? order_plain(rank) : order_channels_last(rank);
    input = input_contiguous(planner, node->inputs[0], order.axes[rank - 1]);
    if (by_planes)
        args.planes = describe_planes(planner, &args);
    else if (window->kernel[X] > MOST_OVERLAP && window->output[WINDOW_Y] > MOST_OVERLAP &&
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
