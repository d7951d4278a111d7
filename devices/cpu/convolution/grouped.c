// Convolution in many small groups, as in RegNet and ResNeXt, which would leave a GEMM's vectors
// mostly empty.
#include "devices/cpu/convolution/convolution.h"

enum { Y = WINDOW_Y, X = WINDOW_X, GROUPED_TASK_FLOPS = 128 << 10 };

typedef struct {
    const Kernels *kernels;
    Window window;
    int group_size;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights;
    StepOutput to;
    int64_t line_count;
    int64_t line_parts, panel_parts;
} GroupedArgs;

static void run_line(const GroupedArgs *args, const StepContext *context, int64_t index,
                     int64_t column) {
    const Window *window = &args->window;
    const int64_t *in = args->input_strides.step, *out = args->output_strides.step;
    const int64_t item = index / window->output[Y], y = index % window->output[Y];
    const Span taps = window_taps(window, Y, y);
    const bool has_taps = taps.begin < taps.end;
    const int64_t top =
        y * window->stride[Y] + taps.begin * window->dilation[Y] - window->pad_begin[Y];
    Epilogue epilogue;
    args->kernels->grouped(&(GroupedLine){
        .width = window->output[X],
        .channels = panel_columns(args->kernels, args->weights.columns, column),
        .group_size = args->group_size,
        .stride = (int)window->stride[X],
        .padding = window->pad_begin[X],
        .input_width = window->input[X],
        .rows = taps.end - taps.begin,
        .taps = window_volume(window->kernel),
        .input = (const float *)step_address(context, args->input) + item * in[AXIS_BATCH] +
                 (has_taps ? top * in[AXIS_HEIGHT] : 0) + column,
        .input_row_step = window->dilation[Y] * in[AXIS_HEIGHT],
        .input_pixel_step = in[AXIS_WIDTH],
        .weights = panel_at(args->kernels, &args->weights, context, 0, column,
                            has_taps ? taps.begin * GROUPED_TAPS : 0)
                       .data,
        .output =
            output_at(&args->to, context, item * out[AXIS_BATCH] + y * out[AXIS_HEIGHT] + column,
                      column, &epilogue),
        .output_pixel_step = out[AXIS_WIDTH],
        .epilogue = &epilogue});
}

static void run_grouped(const void *step_args, const StepContext *context, int64_t task) {
    const GroupedArgs *args = step_args;
    const int width = args->kernels->panel_width;
    const Span lines = even_part(args->line_count, args->line_parts, task % args->line_parts);
    const Span panels = even_part(ceil_div(args->weights.columns, width), args->panel_parts,
                                  task / args->line_parts);
    for (int64_t panel = panels.begin; panel < panels.end; panel++)
        for (int64_t line = lines.begin; line < lines.end; line++)
            run_line(args, context, line, panel * width);
}

// As the products around it are cut, so that each thread reads what it has written.
static void cut_into_tasks(const Planner *planner, GroupedArgs *args, double flops) {
    const int64_t worthwhile = saturating_truncate(flops / GROUPED_TASK_FLOPS);
    const int64_t panels = ceil_div(args->weights.columns, args->kernels->panel_width);
    const bool by_lines = 2 * args->line_count * args->window.output[X] > args->weights.columns;
    args->line_parts =
        by_lines ? task_count_for(planner, min_i64(worthwhile, ceil_div(args->line_count, 4)), 8)
                 : 1;
    args->panel_parts = by_lines ? 1 : clamp_i64(worthwhile, 1, panels);
}

bool lower_grouped(Planner *planner, const Convolution *convolution) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    const int64_t size = g->in_channels / g->groups;
    if (g->groups == 1 || g->out_channels != g->in_channels || kernels->lanes % size != 0 ||
        window->rank > 2 || window->kernel[X] != GROUPED_TAPS || window->kernel[Y] > GROUPED_TAPS ||
        window->dilation[X] != 1 || window->stride[X] > 2)
        return false;
    const View input = input_contiguous(planner, convolution->node->inputs[0], AXIS_CHANNEL);
    const Packed weights =
        pack_filters(planner, convolution->node->inputs[1], g->out_channels, false);
    Destination to = convolution_destination(planner, convolution);
    const double flops = convolution_flops(g);
    GroupedArgs args = {kernels,
                        *window,
                        (int)size,
                        planner_use(planner, &input),
                        view_as_volume(&input).strides,
                        to.output.strides,
                        packed_use(planner, &weights),
                        destination_use(planner, &to),
                        g->batch * window->output[Y]};
    cut_into_tasks(planner, &args, flops);
    destination_reuse_residual(planner, &to, args.input);
    const Step step = {.run = run_grouped,
                       .task_count = args.line_parts * args.panel_parts,
                       .kernel = "grouped",
                       .flops = flops,
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
    return true;
}
