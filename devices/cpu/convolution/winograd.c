// 3x3 convolution by Winograd's F(4x4, 3x3), and three taps along one axis by F(4, 3).
//
// A task takes a block of tiles and a few panels of output channels through all three transforms in
// its own cache. It transforms the weights as it goes: that costs about as much as three more
// tiles, where keeping them transformed would take eight times the memory of f16 and the time to
// read it.
//
// In three dimensions, the taps along the depth count as further input channels.
#include "devices/cpu/convolution/convolution.h"

enum {
    MOST_SQUARES = 40, // more would not leave the three transforms in L2
    MOST_TILES = 96,   // if they are lines
    GROUP_COLUMNS = WIDEST_PANEL,
    SKEW = CACHE_LINE / sizeof(float), // keeps the points' matrices out of each other's cache sets
};
enum { Z = 0, Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights;
    StepOutput to;
    const int32_t *a_columns;
    int64_t groups, channels; // the input's, in each group
    bool are_lines;
    int row_axis, column_axis; // of a tile; a line lies along the second
    Shape tiles;               // along the batch and the window's axes
    int64_t tile_count;
    int64_t tile_blocks, column_groups; // the latter of all groups together
    int64_t depth_block;
    bool tiles_are_outer;
    // In scratch memory, from one point to the next.
    int64_t input_point_step, product_point_step, weight_point_step;
} WinogradArgs;

static int tile_points(const WinogradArgs *args) {
    return args->are_lines ? WINOGRAD_INPUT : WINOGRAD_POINTS;
}

static int tile_taps(const WinogradArgs *args) {
    return args->are_lines ? 3 : 9;
}

static int most_tiles(const WinogradArgs *args) {
    return args->are_lines ? MOST_TILES : MOST_SQUARES;
}

static bool is_transformed(const WinogradArgs *args, int axis) {
    return axis == args->column_axis || (axis == args->row_axis && !args->are_lines);
}

// The tiles of one task.
typedef struct {
    int64_t group;
    WinogradTile inputs[MOST_TILES], outputs[MOST_TILES];
    int64_t fronts[MOST_TILES]; // the depth of each input tile's first tap
} Tiles;

// `corner` is its first pixel along the window's axes, in a picture of these extents.
static inline WinogradTile tile_at(const WinogradArgs *args, const Strides *strides, int64_t item,
                                   const int64_t *corner, const int64_t *extents, int size) {
    const int64_t *step = strides->step;
    const int64_t row = corner[args->row_axis], column = corner[args->column_axis];
    const int rows = args->are_lines ? 1 : size;
    return (WinogradTile){item * step[AXIS_BATCH] + corner[Z] * step[AXIS_DEPTH] +
                              corner[Y] * step[AXIS_HEIGHT] + corner[X] * step[AXIS_WIDTH],
                          (int)clamp_i64(-row, 0, rows),
                          (int)clamp_i64(extents[args->row_axis] - row, 0, rows),
                          (int)clamp_i64(-column, 0, size),
                          (int)clamp_i64(extents[args->column_axis] - column, 0, size)};
}

static void locate_tiles(const WinogradArgs *args, Span span, Tiles *tiles) {
    const Window *window = &args->window;
    int64_t index[1 + WINDOW_AXES];
    for (int64_t axis = WINDOW_AXES, rest = span.begin; axis >= 0; rest /= args->tiles.dims[axis--])
        index[axis] = rest % args->tiles.dims[axis];
    for (int64_t i = 0; i < span.end - span.begin; i++, index_next(index, &args->tiles)) {
        int64_t output[WINDOW_AXES], input[WINDOW_AXES];
        for (int axis = 0; axis < WINDOW_AXES; axis++) {
            output[axis] = index[1 + axis] * (is_transformed(args, axis) ? WINOGRAD_OUTPUT : 1);
            input[axis] = output[axis] * window->stride[axis] - window->pad_begin[axis];
        }
        tiles->fronts[i] = input[Z];
        tiles->outputs[i] =
            tile_at(args, &args->output_strides, index[0], output, window->output, WINOGRAD_OUTPUT);
        tiles->inputs[i] =
            tile_at(args, &args->input_strides, index[0], input, window->input, WINOGRAD_INPUT);
        tiles->inputs[i].offset += tiles->group * args->channels;
    }
}

// Transforms the block's channels, which start at `first` and may run on into later taps.
static void transform_inputs(const WinogradArgs *args, const Tiles *tiles, WinogradBlock block,
                             int64_t first) {
    WinogradTile shifted[MOST_TILES];
    block.tiles = shifted;
    for (const int64_t end = first + block.channels; first < end; first += block.channels) {
        const int64_t channel = first % args->channels;
        const int64_t shift = first / args->channels * args->window.dilation[Z];
        for (int i = 0; i < block.tile_count; i++) {
            const int64_t z = tiles->fronts[i] + shift;
            shifted[i] = z >= 0 && z < args->window.input[Z] ? tiles->inputs[i] : (WinogradTile){0};
            shifted[i].offset += shift * args->input_strides.step[AXIS_DEPTH] + channel;
        }
        block.channels = (int)min_i64(end - first, args->channels - channel);
        args->kernels->winograd_input(&block);
        block.points += block.channels;
    }
}

static void multiply_few(const WinogradArgs *args, GemmBlock block, int64_t c_tile_step) {
    const int few = args->kernels->few_tiles;
    for (int tile = 0; tile < block.rows; tile += few) {
        args->kernels->winograd_few(&block, args->input_point_step, args->product_point_step,
                                    c_tile_step);
        block.a += few * WINOGRAD_DEPTH;
        block.c += few * c_tile_step;
    }
}

// The same sums by way of transformed weights, a row of points at a time.
static void multiply_many(const WinogradArgs *args, GemmBlock block, float *points) {
    const Panel weights = block.b;
    block.upcoming_bytes /= tile_points(args);
    for (int row = 0; row < tile_points(args) / WINOGRAD_INPUT; row++) {
        if (args->are_lines)
            args->kernels->winograd_line_weights(points, args->weight_point_step, weights,
                                                 (int)block.depth, block.columns);
        else
            args->kernels->winograd_weights(points, args->weight_point_step, weights,
                                            (int)block.depth, block.columns, row);
        for (int column = 0; column < WINOGRAD_INPUT; column++) {
            block.b = (Panel){points + column * args->weight_point_step, false};
            args->kernels->gemm(&block);
            block.a += args->input_point_step;
            block.c += args->product_point_step;
            block.upcoming += block.upcoming_bytes;
        }
    }
}

// Adds each block of input channels to the products. A GemmBlock is that of the first point.
static void multiply_tiles(const WinogradArgs *args, const StepContext *context, const Tiles *tiles,
                           WinogradBlock input, const WinogradBlock *output, int64_t first_column) {
    const Kernels *kernels = args->kernels;
    float *weight_points = output->points + tile_points(args) * args->product_point_step;
    int64_t a_rows[MOST_TILES];
    int64_t c_rows[MOST_TILES];
    gemm_even_rows(a_rows, input.tile_count, input.tile_step);
    gemm_even_rows(c_rows, input.tile_count, output->tile_step);
    const int64_t depth = args->weights.depth / tile_taps(args);
    for (int64_t channel = 0; channel < depth; channel += args->depth_block) {
        input.channels = (int)min_i64(args->depth_block, depth - channel);
        transform_inputs(args, tiles, input, channel);
        for (int column = 0; column < output->channels; column += kernels->panel_width) {
            GemmBlock block = {.rows = input.tile_count,
                               .depth = input.channels,
                               .columns = panel_columns(kernels, output->channels, column),
                               .a = input.points,
                               .a_rows = a_rows,
                               .a_columns = args->a_columns,
                               .b = panel_at(kernels, &args->weights, context, tiles->group,
                                             first_column + column, tile_taps(args) * channel),
                               .c = output->points + column,
                               .c_rows = c_rows,
                               .accumulates = channel > 0};
            block.upcoming_bytes = panel_bytes(block.b, tile_taps(args) * block.depth *
                                                            panel_row_size(kernels, block.columns));
            block.upcoming = (const char *)block.b.data + block.upcoming_bytes;
            if (block.rows <= 2 * kernels->few_tiles && !args->are_lines)
                multiply_few(args, block, output->tile_step);
            else
                multiply_many(args, block, weight_points);
        }
    }
}

static void run_winograd(const void *step_args, const StepContext *context, int64_t task) {
    const WinogradArgs *args = step_args;
    const int64_t block =
        args->tiles_are_outer ? task / args->column_groups : task % args->tile_blocks;
    const int64_t part =
        args->tiles_are_outer ? task % args->column_groups : task / args->tile_blocks;
    const int64_t parts_of_group = args->column_groups / args->groups;
    const int64_t column = part % parts_of_group * GROUP_COLUMNS;
    const Span span = even_part(args->tile_count, args->tile_blocks, block);
    const int count = (int)(span.end - span.begin);
    Tiles tiles;
    tiles.group = part / parts_of_group;
    locate_tiles(args, span, &tiles);

    const WinogradBlock input = {.image = step_address(context, args->input),
                                 .row_step = args->input_strides.step[AXIS_DEPTH + args->row_axis],
                                 .pixel_step =
                                     args->input_strides.step[AXIS_DEPTH + args->column_axis],
                                 .tile_count = count,
                                 .points = context->scratch,
                                 .point_step = args->input_point_step,
                                 .tile_step = WINOGRAD_DEPTH,
                                 .are_lines = args->are_lines};
    Epilogue epilogue;
    const int channels = (int)min_i64(GROUP_COLUMNS, args->weights.columns - column);
    const int64_t first = tiles.group * args->weights.columns + column;
    const WinogradBlock output = {
        .image = output_at(&args->to, context, first, first, &epilogue),
        .row_step = args->output_strides.step[AXIS_DEPTH + args->row_axis],
        .pixel_step = args->output_strides.step[AXIS_DEPTH + args->column_axis],
        .tiles = tiles.outputs,
        .tile_count = count,
        .channels = channels,
        .points = input.points + tile_points(args) * args->input_point_step,
        .point_step = args->product_point_step,
        .tile_step = panel_row_size(args->kernels, channels),
        .are_lines = args->are_lines};
    multiply_tiles(args, context, &tiles, input, &output, column);
    args->kernels->winograd_output(&output, &epilogue);
}

static bool has_three_taps(const Window *window, int axis) {
    return window->kernel[axis] == 3 && window->stride[axis] == 1 && window->dilation[axis] == 1;
}

// False if neither squares nor lines suit the window.
static bool lay_out_tiles(const ConvGeometry *g, WinogradArgs *args) {
    const Window *window = &g->window;
    args->column_axis = has_three_taps(window, X) ? X : Y;
    args->row_axis = X + Y - args->column_axis;
    args->are_lines = window->kernel[args->row_axis] == 1;
    args->tiles = SHAPE(g->batch, 0, 0, 0);
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        if (is_transformed(args, axis) && !has_three_taps(window, axis))
            return false;
        args->tiles.dims[1 + axis] =
            ceil_div(window->output[axis], is_transformed(args, axis) ? WINOGRAD_OUTPUT : 1);
    }
    args->tile_count = shape_count(&args->tiles);
    return true;
}

// Costs are in vector multiply-adds. The choice changes rounding, so it must not depend on threads.
static bool beats_direct(const Kernels *kernels, const ConvGeometry *g, const WinogradArgs *args) {
    const double tile_transform = args->are_lines ? 40 : 200;
    const double weight_transform = args->are_lines ? 30 : 130;
    const int64_t tiles = args->tile_count, depth = args->channels * g->window.kernel[Z];
    const double inputs = (double)depth;
    const double input_vectors = (double)ceil_div(depth, kernels->lanes);
    const double output_vectors = (double)ceil_div(g->out_channels / args->groups, kernels->lanes);
    const double groups = (double)ceil_div(g->out_channels / args->groups, GROUP_COLUMNS);
    const double per_tile = tile_points(args) * (inputs + 4) * output_vectors +
                            tile_transform * (input_vectors * groups + output_vectors);
    const double weights =
        weight_transform * inputs * output_vectors * (double)ceil_div(tiles, most_tiles(args));
    const double direct = (double)(g->batch * window_volume(g->window.output)) * tile_taps(args) *
                          inputs * output_vectors;
    return per_tile * (double)tiles + weights < 0.85 * direct;
}

static size_t cut_into_tasks(WinogradArgs *args, int threads) {
    const int64_t columns = args->weights.columns;
    const int64_t depth = args->weights.depth / tile_taps(args);
    args->column_groups = args->groups * ceil_div(columns, GROUP_COLUMNS);
    const int64_t least = ceil_div(args->tile_count, most_tiles(args));
    args->tile_blocks =
        balanced_parts(max_i64(args->tile_count / 8, least), least, args->column_groups, threads);
    args->tiles_are_outer = args->tile_count * (args->are_lines ? 1 : WINOGRAD_OUTPUT) > columns;
    args->depth_block =
        panel_row_size(args->kernels, ceil_div(depth, ceil_div(depth, WINOGRAD_DEPTH)));
    const int64_t tiles = round_up(ceil_div(args->tile_count, args->tile_blocks),
                                   max_i64(args->kernels->few_tiles, 1));
    args->input_point_step = tiles * WINOGRAD_DEPTH + SKEW;
    args->product_point_step =
        tiles * panel_row_size(args->kernels, min_i64(columns, GROUP_COLUMNS)) + SKEW;
    args->weight_point_step = args->depth_block * args->kernels->panel_width + SKEW;
    return sizeof(float) *
           (tile_points(args) * (args->input_point_step + args->product_point_step) +
            WINOGRAD_INPUT * args->weight_point_step);
}

// A matrix for each group, with rows in the order: tap along the depth, channel, tap in the plane.
static Packed pack_weights(Planner *planner, const Convolution *convolution,
                           const WinogradArgs *args) {
    const ConvGeometry *g = &convolution->geometry;
    const Value *value = convolution->node->inputs[1];
    const View source = dense_packing_source(planner, value, true);
    const int64_t taps = g->window.kernel[Z], columns = g->out_channels / args->groups;
    const int64_t in_plane = tile_taps(args), depth = taps * args->channels * in_plane;
    const Matrices matrices = {
        {SHAPE(args->groups), 1, {{.step = {columns * depth}}}},
        {SHAPE(taps, args->channels, in_plane), 1, {{.step = {in_plane, in_plane * taps, 1}}}},
        columns,
        depth};
    return pack_matrices(planner, value, &source, matrices);
}

bool lower_winograd(Planner *planner, const Convolution *convolution) {
    const Cpu *cpu = cpu_of(planner);
    const ConvGeometry *g = &convolution->geometry;
    WinogradArgs args = {.kernels = cpu->kernels,
                         .window = g->window,
                         .groups = g->groups,
                         .channels = g->in_channels / g->groups};
    if (!cpu->uses_winograd || !lay_out_tiles(g, &args))
        return false;
    // A tap's channels are stored as whole vectors, next to those of the next.
    if ((g->window.kernel[Z] > 1 && args.channels % cpu->kernels->lanes != 0) ||
        !beats_direct(cpu->kernels, g, &args))
        return false;
    const View input = input_contiguous(planner, convolution->node->inputs[0], AXIS_CHANNEL);
    const Packed weights = pack_weights(planner, convolution, &args);
    Destination to = convolution_destination(planner, convolution);
    args.input = planner_use(planner, &input);
    args.input_strides = view_as_volume(&input).strides;
    args.output_strides = to.output.strides;
    args.input_strides.offset = args.output_strides.offset = 0; // the Refs have those
    args.weights = packed_use(planner, &weights);
    args.to = destination_use(planner, &to);
    destination_reuse_residual(planner, &to, args.input);
    const size_t scratch_bytes = cut_into_tasks(&args, planner->threads);
    args.a_columns = gemm_even_columns(planner, args.depth_block, 1);
    const Step step = {.run = run_winograd,
                       .task_count = args.tile_blocks * args.column_groups,
                       .scratch_bytes = scratch_bytes,
                       .kernel = args.are_lines ? "line winograd" : "winograd",
                       .flops = convolution_flops(g),
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
    return true;
}
