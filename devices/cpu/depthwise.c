// Depthwise convolution, alone or with the 1x1 convolution that feeds it.
//
// A task takes one panel of channels and a band of rows. It first fills a padded tile in its
// scratch memory, by copying or by computing the 1x1 convolution, whose output, the largest tensor
// of such a block, then never leaves the cache.
#include "devices/cpu/convolution.h"

#include <string.h>

enum {
    COPIED_TILE_BYTES = 40 << 10,
    COMPUTED_TILE_BYTES = 320 << 10, // larger, as the rows that bands share are computed twice
    LARGEST_TILE_BYTES = 16 << 20,
    EXPANSION_ROWS = 96,
    SMALLEST_TASK = 1 << 15, // multiply-adds
};
enum { Y = 1, X = 2 }; // among a window's axes

typedef struct {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights;
    StepOutput to;
    int64_t tile_width; // in pixels
    int64_t panels, bands;

    bool expands;
    StepWeights expansion_weights;
    Epilogue expansion_epilogue;
    const int32_t *expansion_columns;
} DepthwiseArgs;

typedef struct {
    float *data;
    int64_t pixel_step, row_step;
    int64_t rows;
    int64_t first_row;                // in the input
    Span inside_rows, inside_columns; // of the tile, that are not padding
    int64_t channel;
    int channels;
} Tile;

static int64_t tile_rows(const Window *window, int64_t outputs) {
    return (outputs - 1) * window->stride[Y] + window_span(window, Y);
}

static Span inside(int64_t first, int64_t count, int64_t extent) {
    const int64_t begin = clamp_i64(-first, 0, count);
    return (Span){begin, clamp_i64(extent - first, begin, count)};
}

static void clear_padding(const DepthwiseArgs *args, const Tile *tile) {
    const Source zero = {&(const float){0}, 0, true};
    const Span rows = tile->inside_rows;
    const int64_t left = tile->inside_columns.begin * tile->pixel_step;
    const int64_t right = tile->inside_columns.end * tile->pixel_step;
    float *top = tile->data + rows.begin * tile->row_step;
    CopyKernel *copy = args->kernels->copy;
    copy((Target){tile->data, 0}, zero, (Extent){1, rows.begin * tile->row_step});
    copy((Target){top, tile->row_step}, zero, (Extent){rows.end - rows.begin, left});
    copy((Target){top + right, tile->row_step}, zero,
         (Extent){rows.end - rows.begin, tile->row_step - right});
    copy((Target){tile->data + rows.end * tile->row_step, 0}, zero,
         (Extent){1, (tile->rows - rows.end) * tile->row_step});
}

// Over the pixels of the tile that are not padding: their offsets in the input, and in the tile.
static Loops inside_pixels(const DepthwiseArgs *args, const Tile *tile) {
    const int64_t *in = args->input_strides.step;
    const Span rows = tile->inside_rows;
    const Span columns = tile->inside_columns;
    const int64_t first = (tile->first_row + rows.begin) * in[AXIS_HEIGHT] +
                          (columns.begin - args->window.pad_begin[X]) * in[AXIS_WIDTH];
    return (Loops){SHAPE(rows.end - rows.begin, columns.end - columns.begin),
                   2,
                   {{first, {in[AXIS_HEIGHT], in[AXIS_WIDTH]}},
                    {rows.begin * tile->row_step + columns.begin * tile->pixel_step,
                     {tile->row_step, tile->pixel_step}}}};
}

static void copy_tile(const DepthwiseArgs *args, const Tile *tile, const float *image) {
    const Loops pixels = inside_pixels(args, tile);
    const Strides *from = &pixels.operands[GEMM_A];
    const Strides *to = &pixels.operands[GEMM_C];
    for (int64_t y = 0; y < pixels.shape.dims[0]; y++)
        args->kernels->copy((Target){tile->data + to->offset + y * to->step[0], to->step[1]},
                            (Source){image + from->offset + y * from->step[0] + tile->channel,
                                     from->step[1], false},
                            (Extent){pixels.shape.dims[1], tile->channels});
}

static void compute_tile(const DepthwiseArgs *args, const StepContext *context, const Tile *tile,
                         const float *image) {
    const Loops pixels = inside_pixels(args, tile);
    const int64_t count = shape_count(&pixels.shape);
    int64_t a_rows[EXPANSION_ROWS];
    int64_t c_rows[EXPANSION_ROWS];
    const Epilogue epilogue = epilogue_at(&args->expansion_epilogue, tile->channel);
    GemmBlock block = {
        .depth = args->expansion_weights.depth,
        .columns = tile->channels,
        .a = image,
        .a_rows = a_rows,
        .a_columns = args->expansion_columns,
        .b = panel_at(args->kernels, &args->expansion_weights, context, 0, tile->channel, 0),
        .c = tile->data,
        .c_rows = c_rows,
        .epilogue = &epilogue};
    const size_t bytes = panel_bytes(block.b, block.depth * tile->pixel_step);
    block.upcoming = (const char *)block.b.data + bytes;
    const int64_t parts = ceil_div(count, EXPANSION_ROWS);
    for (int64_t part = 0; part < parts; part++) {
        const Span rows = even_part(count, parts, part);
        block.rows = rows.end - rows.begin;
        block.upcoming_bytes = part == 0 ? bytes : 0;
        loops_list(&pixels, GEMM_A, rows.begin, block.rows, a_rows);
        loops_list(&pixels, GEMM_C, rows.begin, block.rows, c_rows);
        args->kernels->gemm(&block);
    }
}

static void run_depthwise(const void *step_args, const StepContext *context, int64_t task) {
    const DepthwiseArgs *args = step_args;
    const Kernels *kernels = args->kernels;
    const Window *window = &args->window;
    const int64_t item = task / args->panels / args->bands;
    const Span band = even_part(window->output[Y], args->bands, task / args->panels % args->bands);

    Tile tile = {.data = context->scratch,
                 .rows = tile_rows(window, band.end - band.begin),
                 .first_row = band.begin * window->stride[Y] - window->pad_begin[Y],
                 .inside_columns =
                     inside(-window->pad_begin[X], args->tile_width, window->input[X]),
                 .channel = task % args->panels * kernels->panel_width};
    tile.channels = panel_columns(kernels, args->weights.columns, tile.channel);
    tile.pixel_step = panel_row_size(kernels, tile.channels);
    tile.row_step = args->tile_width * tile.pixel_step;
    tile.inside_rows = inside(tile.first_row, tile.rows, window->input[Y]);
    clear_padding(args, &tile);
    const float *image = (const float *)step_address(context, args->input) +
                         item * args->input_strides.step[AXIS_BATCH];
    if (args->expands)
        compute_tile(args, context, &tile, image);
    else
        copy_tile(args, &tile, image);

    const int64_t *out = args->output_strides.step;
    Epilogue epilogue;
    kernels->depthwise(&(DepthwiseBlock){
        .height = band.end - band.begin,
        .width = window->output[X],
        .channels = tile.channels,
        .input = tile.data,
        .input_row_step = tile.row_step,
        .weights = panel_at(kernels, &args->weights, context, 0, tile.channel, 0).data,
        .kernel = {window->kernel[Y], window->kernel[X]},
        .stride = {window->stride[Y], window->stride[X]},
        .dilation = {window->dilation[Y], window->dilation[X]},
        .output = output_at(&args->to, context,
                            item * out[AXIS_BATCH] + band.begin * out[AXIS_HEIGHT] + tile.channel,
                            tile.channel, &epilogue),
        .output_row_step = out[AXIS_HEIGHT],
        .output_pixel_step = out[AXIS_WIDTH],
        .epilogue = &epilogue});
}

static int64_t tile_width(const Window *window) {
    return (round_up(window->output[X], depthwise_run(window->output[X])) - 1) * window->stride[X] +
           window_span(window, X);
}

static int64_t tile_row_bytes(const Kernels *kernels, const ConvGeometry *g) {
    const int64_t pixel = panel_row_size(kernels, panel_columns(kernels, g->out_channels, 0));
    return saturating_multiply(tile_width(&g->window), pixel * (int64_t)sizeof(float));
}

static bool is_depthwise(const Planner *planner, const ConvGeometry *g) {
    return g->groups > 1 && g->groups == g->in_channels && g->groups == g->out_channels &&
           g->window.rank <= 2 &&
           saturating_multiply(tile_row_bytes(cpu_of(planner)->kernels, g),
                               window_span(&g->window, Y)) <= LARGEST_TILE_BYTES;
}

static int64_t count_bands(const Planner *planner, const DepthwiseArgs *args, const ConvGeometry *g,
                           double flops) {
    const Window *window = &g->window;
    const int64_t fitting = (args->expands ? COMPUTED_TILE_BYTES : COPIED_TILE_BYTES) /
                            tile_row_bytes(args->kernels, g);
    // Never so few that most of each tile is shared with its neighbours.
    const int64_t outputs = max_i64((fitting - window_span(window, Y)) / window->stride[Y] + 1,
                                    ceil_div(2 * window_span(window, Y), window->stride[Y]));
    const int64_t least = ceil_div(window->output[Y], outputs);
    if (flops < 4.0 * SMALLEST_TASK)
        return least;
    return balanced_parts(max_i64(window->output[Y] / (args->expands ? 7 : 2), least), least,
                          g->batch * args->panels, planner->threads);
}

// `args` has the input and any expansion.
static void emit(Planner *planner, const Convolution *convolution, DepthwiseArgs *args,
                 const View *input, const Packed *expansion_weights, double expansion_flops) {
    const ConvGeometry *g = &convolution->geometry;
    const Packed weights = pack_filters(planner, convolution->node->inputs[1], g->groups, false);
    Destination to = convolution_destination(planner, convolution);
    const double flops = convolution_flops(g) + expansion_flops;
    args->kernels = cpu_of(planner)->kernels;
    args->window = g->window;
    args->input = planner_use(planner, input);
    args->input_strides = view_as_volume(input).strides;
    args->output_strides = to.output.strides;
    args->weights = packed_use(planner, &weights);
    args->expansion_weights = packed_use(planner, expansion_weights);
    args->to = destination_use(planner, &to);
    args->tile_width = tile_width(&g->window);
    args->panels = ceil_div(g->groups, args->kernels->panel_width);
    args->bands = count_bands(planner, args, g, flops);
    const int64_t rows = tile_rows(&g->window, ceil_div(g->window.output[Y], args->bands));
    const Step step = {.run = run_depthwise,
                       .task_count = g->batch * args->bands * args->panels,
                       .scratch_bytes = rows * tile_row_bytes(args->kernels, g),
                       .kernel = args->expands ? "gemm + depthwise" : "depthwise",
                       .flops = flops,
                       .last_node = to.last};
    planner_add_step(planner, step, args, sizeof *args);
    convolution_finish(planner, &to);
}

bool lower_depthwise(Planner *planner, const Convolution *convolution) {
    if (!is_depthwise(planner, &convolution->geometry))
        return false;
    const View input = input_contiguous(planner, convolution->node->inputs[0], AXIS_CHANNEL);
    emit(planner, convolution, &(DepthwiseArgs){0}, &input, &(Packed){0}, 0);
    return true;
}

static bool is_expansion(const Convolution *convolution) {
    const ConvGeometry *g = &convolution->geometry;
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        if (g->window.kernel[axis] != 1 || g->window.stride[axis] != 1 ||
            g->window.pad_begin[axis] || g->window.pad_end[axis])
            return false;
    return g->groups == 1 && !convolution->fusion.residual;
}

// What computing the shared rows twice costs, against writing a pixel's channel out and reading it
// back, which takes about as long as this many multiply-adds.
static bool is_worth_fusing(const Planner *planner, const ConvGeometry *expansion,
                            const ConvGeometry *g) {
    enum { ROUND_TRIP_COST = 12 };
    const Kernels *kernels = cpu_of(planner)->kernels;
    const DepthwiseArgs args = {
        .kernels = kernels, .expands = true, .panels = ceil_div(g->groups, kernels->panel_width)};
    const int64_t bands = count_bands(planner, &args, g, convolution_flops(expansion));
    const int64_t shared_rows =
        (bands - 1) * max_i64(window_span(&g->window, Y) - g->window.stride[Y], 0);
    const int64_t tasks = g->batch * bands * args.panels;
    return shared_rows * expansion->in_channels <= ROUND_TRIP_COST * g->window.input[Y] &&
           8 * (round_up(tasks, planner->threads) - tasks) <= tasks;
}

bool lower_expansion_and_depthwise(Planner *planner, const Convolution *expansion) {
    const Value *expanded = &expansion->fusion.last->outputs[0];
    const Node *next = value_sole_consumer(expanded);
    Convolution depthwise;
    if (!is_expansion(expansion) || !next || next->inputs[0] != expanded ||
        !planner_is_pending(planner, next) || !node_is(next, "Convolution") ||
        !planner_is_ready(planner, next->inputs[1]) ||
        !convolution_describe(planner, next, &depthwise) ||
        !is_depthwise(planner, &depthwise.geometry) ||
        !is_worth_fusing(planner, &expansion->geometry, &depthwise.geometry))
        return false;
    const ConvGeometry *g = &expansion->geometry;
    const View input = input_contiguous(planner, expansion->node->inputs[0], AXIS_CHANNEL);
    const Packed weights = pack_filters(planner, expansion->node->inputs[1], g->out_channels,
                                        cpu_of(planner)->widens_in_registers);
    DepthwiseArgs args = {.expands = true,
                          .expansion_epilogue = expansion->fusion.epilogue,
                          .expansion_columns = gemm_even_columns(planner, g->in_channels, 1)};
    fusion_absorb(planner, expansion->node, expansion->fusion.last);
    emit(planner, &depthwise, &args, &input, &weights, convolution_flops(g));
    return true;
}
