// A convolution with few weights, such as a network's first. Each task pads the input rows of its
// band in scratch memory, so no padded copy of the whole is written out and waited for.

#include "devices/cpu/convolution/convolution.h"
#include "ops/builder.h"
#include "ops/elementwise.h"
#include "ops/fused.h"
#include "transforms/support.h"

enum {
    MOST_WEIGHTS = 48 << 10,
    BAND_FLOATS = 8 << 10, // if one row of the output needs no more
    LARGEST_BAND = 96 << 10,

    SMALLEST_TASK = 1 << 17, // multiply-adds
};
enum { Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const Kernels *kernels;
    Staging staging;
    Ref input;
    Strides output_strides;
    Factor factor;
    StepOutput to;
    int64_t bands;
    int64_t unit;      // of pixels, between which bands part
    int64_t pass_room; // where it starts, after the staged band
} BandedArgs;

static void run_banded(const void *step_args, const StepContext *context, int64_t task) {
    const BandedArgs *args = step_args;
    const Window *window = &args->staging.window;
    const Kernels *kernels = args->kernels;
    const int64_t *out = args->output_strides.step;
    const int64_t item = task / args->bands;
    const int64_t width = window->output[X];
    const Span share =
        even_part(window->output[Y] * width / args->unit, args->bands, task % args->bands);
    const Span rows = {share.begin * args->unit / width, ceil_div(share.end * args->unit, width)};
    const Span passes = {share.begin * args->unit - rows.begin * width,
                         share.end * args->unit - rows.begin * width};
    stage_band(kernels, &args->staging,
               (const float *)step_address(context, args->input) +
                   item * args->staging.input_strides.step[AXIS_BATCH],
               rows, context->scratch);
    Loops pixels = {SHAPE(rows.end - rows.begin, width),
                    2,
                    {staged_steps(&args->staging),
                     {item * out[AXIS_BATCH] + rows.begin * out[AXIS_HEIGHT],
                      {out[AXIS_HEIGHT], out[AXIS_WIDTH]}}}};
    Pass pass = pass_over_pixels(&args->factor, context, context->scratch, &pixels, passes,
                                 (float *)context->scratch + args->pass_room);
    pass.block.c_is_cold = true;
    Epilogue epilogue;
    float *c = output_at(&args->to, context, 0, 0, &epilogue);
    pass_multiply(&pass, (Columns){0, args->factor.columns, c, &epilogue});
}

// ---- Planning ----

static BandLayout layout_for(const ConvGeometry *g, bool is_planar) {
    BandLayout layout = {is_planar ? g->in_channels : 1, is_planar ? 1 : g->in_channels};
    layout.pixel_step =
        layout.channels + patch_gap(layout.channels, window_volume(g->window.kernel));
    layout.plane_step =
        saturating_multiply(lines_for(&g->window, X, g->window.output[X]), layout.pixel_step);
    layout.line_step = saturating_multiply(layout.planes, layout.plane_step);
    return layout;
}

static bool suits(const Convolution *convolution) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    const int64_t depth = g->in_channels * window_volume(window->kernel);
    return g->groups == 1 && window->rank == 2 && window_volume(window->kernel) > 1 &&
           depth * g->out_channels <= MOST_WEIGHTS && window->dilation[Y] == 1 &&
           window->stride[Y] <= window->kernel[Y] &&
           saturating_multiply(layout_for(g, false).line_step, window->kernel[Y]) <= LARGEST_BAND &&
           window->output[Y] * g->batch >= min_i64(window->output[X] / 8, 8);
}

static int64_t count_bands(const Planner *planner, const ConvGeometry *g,
                           const BandLayout *layout) {
    const Window *window = &g->window;
    const int64_t shared = window->kernel[Y] - window->stride[Y];
    // Never so few rows that most of the lines are shared with the neighbours.
    const int64_t rows = max_i64((BAND_FLOATS / layout->line_step - shared) / window->stride[Y],
                                 max_i64(2 * shared / window->stride[Y], 1));
    const int64_t bands = ceil_div(window->output[Y], rows);
    if (convolution_flops(g) < 4.0 * SMALLEST_TASK)
        return bands;
    return balanced_parts(window->output[Y], bands, g->batch, planner->threads);
}

// One number for each channel, written out for a whole line. NULL for none.
static const float *spread(Planner *planner, const BandLayout *layout, const Value *numbers,
                           double sign) {
    float *line = numbers ? planner_alloc(planner, layout->line_step, sizeof *line) : NULL;
    for (int64_t i = 0; line && i < layout->line_step; i++) {
        const int64_t channel = i / layout->plane_step + i % layout->channels;
        const int64_t before = layout->planes > 1 ? 1 : layout->channels;
        line[i] = i % layout->plane_step < before ? (float)(sign * constant_at(numbers, channel))
                                                  : line[i - before];
    }
    return line;
}

static Scaling scaling_of(Planner *planner, const BandLayout *layout, const Node *node) {
    if (!node)
        return (Scaling){0};
    if (node_is(node, "Multiply"))
        return (Scaling){spread(planner, layout, node->inputs[1], 1)};
    return (Scaling){spread(planner, layout, node->input_count > 2 ? node->inputs[2] : NULL, 1),
                     spread(planner, layout, node->inputs[1], node_is(node, "Subtract") ? -1 : 1)};
}

static void emit_alone(Planner *planner, const Convolution *convolution, const StagedInput *input) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    Destination to = convolution_destination(planner, convolution);
    const Factor factor = convolution_factor(planner, convolution, &input->strides);
    const int64_t bands = count_bands(planner, g, &input->staging.layout);
    const bool parts_rows = window->output[Y] % bands != 0 && bands <= 2 * planner->threads;
    const int64_t rows = ceil_div(window->output[Y], bands) + parts_rows;
    const BandedArgs args = {factor.kernels,
                             input->staging,
                             planner_use(planner, &input->view),
                             to.output.strides,
                             factor,
                             destination_use(planner, &to),
                             bands,
                             parts_rows ? 1 : window->output[X],
                             staged_size(&input->staging, rows)};
    if (factor.depth_blocks == 1)
        destination_reuse_residual(planner, &to, args.input);
    const int64_t room = args.pass_room + pixel_pass_room(&factor, rows * window->output[X]);
    const Step step = {.run = run_banded,
                       .task_count = g->batch * bands,
                       .scratch_bytes = room * sizeof(float),
                       .kernel = factor.form->name ? factor.form->name : "banded gemm",
                       .flops = convolution_flops(g),
                       .node = convolution->node,
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
}

// `scaling` is the node before the convolution, or NULL.
static void emit(Planner *planner, const Convolution *convolution, const View *view,
                 const Node *scaling) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    const View volume = view_as_volume(view);
    const BandLayout layout = layout_for(g, !view_is_contiguous(&volume, AXIS_CHANNEL));
    const StagedInput input = {
        *view,
        {*window, layout, scaling_of(planner, &layout, scaling), volume.strides},
        {.step = {[AXIS_CHANNEL] = layout.planes > 1 ? layout.plane_step : 1,
                  [AXIS_HEIGHT] = layout.line_step,
                  [AXIS_WIDTH] = layout.pixel_step}}};
    if (!lower_staged_separable(planner, convolution, &input))
        emit_alone(planner, convolution, &input);
}

// Its lines are runs, either of each plane or of whole pixels.
static bool is_picture(const View *view) {
    const int64_t channels = view->shape.dims[AXIS_CHANNEL];
    return view->type == OVR_F32 && channels <= MOST_PLANAR_CHANNELS &&
           view->strides.step[3] == (view_is_contiguous(view, AXIS_CHANNEL) ? channels : 1);
}

bool lower_banded(Planner *planner, const Convolution *convolution) {
    const ConvGeometry *g = &convolution->geometry;
    const Value *value = convolution->node->inputs[0];
    int64_t after[WINDOW_AXES];
    if (!suits(convolution) || !patches_are_in_reach(g, after) ||
        (max_i64(max_i64(g->window.pad_begin[Y], after[Y]),
                 max_i64(g->window.pad_begin[X], after[X])) <= 0 &&
         !patch_gap(g->in_channels, window_volume(g->window.kernel))))
        return false;
    View input = input_floats(planner, value);
    if (!is_picture(&input))
        input = input_contiguous(planner, value, AXIS_CHANNEL);
    emit(planner, convolution, &input, NULL);
    return true;
}

static bool scales_channels(const Node *node) {
    if (node_is(node, "ScaleShift"))
        return ((const ScaleShiftAttrs *)node->attrs)->axis == AXIS_CHANNEL &&
               value_is_constant(node->inputs[1]) &&
               value_is_constant(node->inputs[node->input_count - 1]);
    if (!node_is_any(node, "Add Subtract Multiply") ||
        ((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD)
        return false;
    const int axis = constant_axis(node->inputs[1], &node->inputs[0]->shape);
    return axis == EVERY_AXIS || axis == AXIS_CHANNEL;
}

bool lower_scaled_picture(Planner *planner, const Node *node) {
    const Node *next = node->output_count == 1 ? value_sole_consumer(node->outputs) : NULL;
    Convolution convolution;
    if (!next || !node_is(next, "Convolution") || next->inputs[0] != node->outputs ||
        !scales_channels(node) || !planner_is_pending(planner, next) ||
        !planner_is_ready(planner, next->inputs[1]) ||
        !convolution_describe(planner, next, &convolution) ||
        convolution.geometry.in_channels > MOST_PLANAR_CHANNELS || !suits(&convolution))
        return false;
    const View input = input_floats(planner, node->inputs[0]);
    if (!is_picture(&input))
        return false;
    emit(planner, &convolution, &input, node);
    planner_absorb(planner, node);
    return true;
}
