// A convolution with few weights, such as a network's first. Each task pads the input rows of its
// band in scratch memory, so no padded copy of the whole is written out and waited for.
#include "devices/cpu/bands.h"
#include "devices/cpu/convolution.h"
#include "devices/cpu/crossing.h"
#include "devices/cpu/pairing.h"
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

// What a picture goes through before it is padded. Each has an item for each of a line, or is NULL.
typedef struct {
    const float *scales, *shifts;
} Scaling;

// A line of the band has the planes side by side, or else one plane of whole pixels.
typedef struct {
    int64_t planes, channels; // of each plane
    int64_t pixel_step, plane_step, line_step;
} BandLayout;

typedef struct {
    const Kernels *kernels;
    Window window;
    BandLayout layout;
    Scaling scaling;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights;
    const int32_t *a_columns;
    StepOutput to;
    int64_t bands;
    int64_t unit; // of pixels, between which bands part
} BandedArgs;

static int64_t lines_for(const Window *window, int axis, int64_t outputs) {
    return (outputs - 1) * window->stride[axis] + window_span(window, axis);
}

static void copy_lines(const BandedArgs *args, Target to, const float *from, int64_t plane,
                       Extent pixels) {
    const BandLayout *layout = &args->layout;
    const int64_t *in = args->input_strides.step;
    const Kernels *kernels = args->kernels;
    if (layout->pixel_step != layout->channels || in[AXIS_WIDTH] != layout->channels) {
        for (int64_t line = 0; line < pixels.rows; line++)
            kernels->copy((Target){to.data + line * to.row_step, layout->pixel_step},
                          (Source){from + line * in[AXIS_HEIGHT], in[AXIS_WIDTH]},
                          (Extent){pixels.columns, layout->channels});
        return;
    }
    const Extent extent = {pixels.rows, pixels.columns * layout->channels};
    const Source copied = {to.data, to.row_step};
    const Source given = {from, in[AXIS_HEIGHT]};
    const Scaling *scaling = &args->scaling;
    const int64_t first = plane * layout->plane_step;
    if (scaling->scales)
        kernels->binary(BINARY_MULTIPLY, to, given, (Source){scaling->scales + first}, extent);
    if (scaling->shifts)
        kernels->binary(BINARY_ADD, to, scaling->scales ? copied : given,
                        (Source){scaling->shifts + first}, extent);
    if (!scaling->scales && !scaling->shifts)
        kernels->copy(to, given, extent);
}

static void fill_band(const BandedArgs *args, const float *image, Span rows, float *band) {
    const Window *window = &args->window;
    const BandLayout *layout = &args->layout;
    const int64_t *in = args->input_strides.step;
    const int64_t first = rows.begin * window->stride[Y] - window->pad_begin[Y];
    const int64_t height = lines_for(window, Y, rows.end - rows.begin);
    const Span lines = span_inside(first, height, window->input[Y]);
    const Span pixels = span_inside(-window->pad_begin[X], lines_for(window, X, window->output[X]),
                                    window->input[X]);
    for (int64_t plane = 0; plane < layout->planes; plane++) {
        const Target to = {band + plane * layout->plane_step, layout->line_step};
        clear_around(args->kernels, to, (Extent){height, layout->plane_step}, lines,
                     (Span){pixels.begin * layout->pixel_step, pixels.end * layout->pixel_step});
        copy_lines(args,
                   (Target){to.data + lines.begin * to.row_step + pixels.begin * layout->pixel_step,
                            to.row_step},
                   image + plane * in[AXIS_CHANNEL] + (first + lines.begin) * in[AXIS_HEIGHT] +
                       (pixels.begin - window->pad_begin[X]) * in[AXIS_WIDTH],
                   plane, (Extent){lines.end - lines.begin, pixels.end - pixels.begin});
    }
}

static void run_banded(const void *step_args, const StepContext *context, int64_t task) {
    const BandedArgs *args = step_args;
    const Window *window = &args->window;
    const Kernels *kernels = args->kernels;
    const int64_t *out = args->output_strides.step;
    const int64_t item = task / args->bands;
    const int64_t width = window->output[X];
    const Span share =
        even_part(window->output[Y] * width / args->unit, args->bands, task % args->bands);
    const Span rows = {share.begin * args->unit / width, ceil_div(share.end * args->unit, width)};
    const Span passes = {share.begin * args->unit - rows.begin * width,
                         share.end * args->unit - rows.begin * width};
    fill_band(args,
              (const float *)step_address(context, args->input) +
                  item * args->input_strides.step[AXIS_BATCH],
              rows, context->scratch);
    Loops pixels;
    pixels.shape = SHAPE(rows.end - rows.begin, window->output[X]);
    pixels.operands[GEMM_A] = (Strides){
        0,
        {window->stride[Y] * args->layout.line_step, window->stride[X] * args->layout.pixel_step}};
    pixels.operands[GEMM_C] = (Strides){item * out[AXIS_BATCH] + rows.begin * out[AXIS_HEIGHT],
                                        {out[AXIS_HEIGHT], out[AXIS_WIDTH]}};
    for (int64_t column = 0; column < args->weights.columns; column += kernels->panel_width) {
        Epilogue epilogue;
        const GemmBlock block = {.a = context->scratch,
                                 .a_columns = args->a_columns,
                                 .c = output_at(&args->to, context, column, column, &epilogue),
                                 .epilogue = &epilogue,
                                 .c_is_cold = true};
        multiply_pixels(kernels, context, &args->weights, &pixels, passes, column, block);
    }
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

static bool suits(Planner *planner, const Convolution *convolution) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    const int64_t depth = g->in_channels * window_volume(window->kernel);
    return g->groups == 1 && window->rank == 2 && window_volume(window->kernel) > 1 &&
           depth * g->out_channels <= MOST_WEIGHTS && window->dilation[Y] == 1 &&
           window->stride[Y] <= window->kernel[Y] &&
           saturating_multiply(layout_for(g, false).line_step, window->kernel[Y]) <= LARGEST_BAND &&
           window->output[Y] * g->batch >= min_i64(window->output[X] / 8, 8) &&
           !sizes_suit_narrow(cpu_of(planner)->kernels, depth, g->out_channels) &&
           !sizes_suit_pairs(planner, depth, g->out_channels) &&
           !sizes_suit_crossing(planner, g->batch * window_volume(window->output), depth,
                                g->out_channels);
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

// `scaling` is the node before the convolution, or NULL.
static void emit(Planner *planner, const Convolution *convolution, const View *input,
                 const Node *scaling) {
    const ConvGeometry *g = &convolution->geometry;
    const Window *window = &g->window;
    const View volume = view_as_volume(input);
    const BandLayout layout = layout_for(g, !view_is_contiguous(&volume, AXIS_CHANNEL));
    const Packed weights = pack_filters(planner, convolution->node->inputs[1], g->out_channels,
                                        cpu_of(planner)->widens_in_registers);
    const Loops depth = {SHAPE(g->in_channels, window->kernel[Y], window->kernel[X]),
                         1,
                         {{.step = {layout.planes > 1 ? layout.plane_step : 1, layout.line_step,
                                    window->dilation[X] * layout.pixel_step}}}};
    Destination to = convolution_destination(planner, convolution);
    const int64_t bands = count_bands(planner, g, &layout);
    const bool parts_rows = window->output[Y] % bands != 0 && bands <= 2 * planner->threads;
    const BandedArgs args = {cpu_of(planner)->kernels,
                             *window,
                             layout,
                             scaling_of(planner, &layout, scaling),
                             planner_use(planner, input),
                             volume.strides,
                             to.output.strides,
                             packed_use(planner, &weights),
                             gemm_columns(planner, depth),
                             destination_use(planner, &to),
                             bands,
                             parts_rows ? 1 : window->output[X]};
    destination_reuse_residual(planner, &to, args.input);
    const int64_t lines = lines_for(window, Y, ceil_div(window->output[Y], bands) + parts_rows);
    const Step step = {.run = run_banded,
                       .task_count = g->batch * args.bands,
                       .scratch_bytes = lines * layout.line_step * sizeof(float),
                       .kernel = "banded gemm",
                       .flops = convolution_flops(g),
                       .node = convolution->node,
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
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
    if (!suits(planner, convolution) || !patches_are_in_reach(g, after) ||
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
        convolution.geometry.in_channels > MOST_PLANAR_CHANNELS || !suits(planner, &convolution))
        return false;
    const View input = input_floats(planner, node->inputs[0]);
    if (!is_picture(&input))
        return false;
    emit(planner, &convolution, &input, node);
    planner_absorb(planner, node);
    return true;
}
