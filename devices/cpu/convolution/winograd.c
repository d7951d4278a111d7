// 3x3 convolution by Winograd's F(4x4, 3x3).
//
// A task takes a block of tiles and a few panels of output channels through all three transforms in
// its own cache. It transforms the weights as it goes: that costs about as much as three more
// tiles, where keeping them transformed would take eight times the memory of f16 and the time to
// read it.
//
// In three dimensions, the taps along the depth count as further input channels.
#include "devices/cpu/convolution/convolution.h"

enum {
    MOST_TILES = 40, // more would not leave the three transforms in L2
    GROUP_COLUMNS = WIDEST_PANEL,
    SKEW = CACHE_LINE / sizeof(float), // keeps the 36 matrices out of each other's cache sets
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
    int64_t tiles_down, tiles_across, tile_count;
    int64_t tile_blocks, column_groups; // the latter of all groups together
    int64_t depth_block;
    bool tiles_are_outer;
    // In scratch memory, from one point to the next.
    int64_t input_point_step, product_point_step, weight_point_step;
} WinogradArgs;

static int clip(int64_t position, int size) {
    return (int)clamp_i64(position, 0, size);
}

// The tiles of one task.
typedef struct {
    int64_t group;
    WinogradTile inputs[MOST_TILES], outputs[MOST_TILES];
    int64_t fronts[MOST_TILES]; // the depth of each input tile's first tap
} Tiles;

static void locate_tile(const WinogradArgs *args, int64_t index, Tiles *tiles, int slot) {
    const Window *window = &args->window;
    const int64_t plane = index / args->tiles_across / args->tiles_down;
    const int64_t item = plane / window->output[Z];
    int64_t z = plane % window->output[Z];
    int64_t y = index / args->tiles_across % args->tiles_down * WINOGRAD_OUTPUT;
    int64_t x = index % args->tiles_across * WINOGRAD_OUTPUT;
    tiles->outputs[slot] = (WinogradTile){
        strides_at(&args->output_strides, (int64_t[]){item, 0, z, y, x}, VOLUME_RANK), 0,
        clip(window->output[Y] - y, WINOGRAD_OUTPUT), 0,
        clip(window->output[X] - x, WINOGRAD_OUTPUT)};
    tiles->fronts[slot] = z = z * window->stride[Z] - window->pad_begin[Z];
    y -= window->pad_begin[Y];
    x -= window->pad_begin[X];
    const int64_t channel = tiles->group * args->channels;
    tiles->inputs[slot] = (WinogradTile){
        strides_at(&args->input_strides, (int64_t[]){item, channel, z, y, x}, VOLUME_RANK),
        clip(-y, WINOGRAD_INPUT), clip(window->input[Y] - y, WINOGRAD_INPUT),
        clip(-x, WINOGRAD_INPUT), clip(window->input[X] - x, WINOGRAD_INPUT)};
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
    block.upcoming_bytes /= WINOGRAD_POINTS;
    for (int row = 0; row < WINOGRAD_INPUT; row++) {
        args->kernels->winograd_weights(points, args->weight_point_step, weights, (int)block.depth,
                                        block.columns, row);
        for (int column = 0; column < WINOGRAD_INPUT; column++) {
            block.b = (Panel){points + column * args->weight_point_step, false};
            args->kernels->gemm(&block);
            block.a += args->input_point_step;
            block.c += args->product_point_step;
            block.upcoming += block.upcoming_bytes;
        }
    }
}

// Adds each block of input channels to the 36 products. A GemmBlock is that of the first point.
static void multiply_tiles(const WinogradArgs *args, const StepContext *context, const Tiles *tiles,
                           WinogradBlock input, const WinogradBlock *output, int64_t first_column) {
    const Kernels *kernels = args->kernels;
    float *weight_points = output->points + WINOGRAD_POINTS * args->product_point_step;
    int64_t a_rows[MOST_TILES];
    int64_t c_rows[MOST_TILES];
    gemm_even_rows(a_rows, input.tile_count, input.tile_step);
    gemm_even_rows(c_rows, input.tile_count, output->tile_step);
    const int64_t depth = args->weights.depth / 9;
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
                                             first_column + column, 9 * channel),
                               .c = output->points + column,
                               .c_rows = c_rows,
                               .accumulates = channel > 0};
            block.upcoming_bytes =
                panel_bytes(block.b, 9 * block.depth * panel_row_size(kernels, block.columns));
            block.upcoming = (const char *)block.b.data + block.upcoming_bytes;
            if (block.rows <= 2 * kernels->few_tiles)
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
    Tiles tiles = {part / parts_of_group};
    for (int i = 0; i < count; i++)
        locate_tile(args, span.begin + i, &tiles, i);

    const WinogradBlock input = {.image = step_address(context, args->input),
                                 .row_step = args->input_strides.step[AXIS_HEIGHT],
                                 .pixel_step = args->input_strides.step[AXIS_WIDTH],
                                 .tile_count = count,
                                 .points = context->scratch,
                                 .point_step = args->input_point_step,
                                 .tile_step = WINOGRAD_DEPTH};
    Epilogue epilogue;
    const int channels = (int)min_i64(GROUP_COLUMNS, args->weights.columns - column);
    const int64_t first = tiles.group * args->weights.columns + column;
    const WinogradBlock output = {.image = output_at(&args->to, context, first, first, &epilogue),
                                  .row_step = args->output_strides.step[AXIS_HEIGHT],
                                  .pixel_step = args->output_strides.step[AXIS_WIDTH],
                                  .tiles = tiles.outputs,
                                  .tile_count = count,
                                  .channels = channels,
                                  .points = input.points + WINOGRAD_POINTS * args->input_point_step,
                                  .point_step = args->product_point_step,
                                  .tile_step = panel_row_size(args->kernels, channels)};
    multiply_tiles(args, context, &tiles, input, &output, column);
    args->kernels->winograd_output(&output, &epilogue);
}

static bool is_plain_3x3(const ConvGeometry *g) {
    const Window *window = &g->window;
    for (int axis = Y; axis <= X; axis++)
        if (window->kernel[axis] != 3 || window->stride[axis] != 1 || window->dilation[axis] != 1)
            return false;
    return true;
}

// Costs are in vector multiply-adds. The choice changes rounding, so it must not depend on threads.
static bool beats_direct(const Kernels *kernels, const ConvGeometry *g, const WinogradArgs *args) {
    enum { TILE_TRANSFORM = 200, WEIGHT_TRANSFORM = 130 };
    const int64_t tiles = args->tile_count, depth = args->channels * g->window.kernel[Z];
    const double inputs = (double)depth;
    const double input_vectors = (double)ceil_div(depth, kernels->lanes);
    const double output_vectors = (double)ceil_div(g->out_channels / args->groups, kernels->lanes);
    const double groups = (double)ceil_div(g->out_channels / args->groups, GROUP_COLUMNS);
    const double per_tile = WINOGRAD_POINTS * (inputs + 4) * output_vectors +
                            TILE_TRANSFORM * (input_vectors * groups + output_vectors);
    const double weights =
        WEIGHT_TRANSFORM * inputs * output_vectors * (double)ceil_div(tiles, MOST_TILES);
    const double direct =
        (double)(g->batch * window_volume(g->window.output)) * 9 * inputs * output_vectors;
    return per_tile * (double)tiles + weights < 0.85 * direct;
}

static size_t cut_into_tasks(WinogradArgs *args, int threads) {
    const int64_t columns = args->weights.columns;
    const int64_t depth = args->weights.depth / 9;
    args->column_groups = args->groups * ceil_div(columns, GROUP_COLUMNS);
    const int64_t least = ceil_div(args->tile_count, MOST_TILES);
    args->tile_blocks =
        balanced_parts(max_i64(args->tile_count / 8, least), least, args->column_groups, threads);
    args->tiles_are_outer = args->tile_count * WINOGRAD_OUTPUT * WINOGRAD_OUTPUT > 4 * columns;
    args->depth_block =
        panel_row_size(args->kernels, ceil_div(depth, ceil_div(depth, WINOGRAD_DEPTH)));
    const int64_t tiles = round_up(ceil_div(args->tile_count, args->tile_blocks),
                                   max_i64(args->kernels->few_tiles, 1));
    args->input_point_step = tiles * WINOGRAD_DEPTH + SKEW;
    args->product_point_step =
        tiles * panel_row_size(args->kernels, min_i64(columns, GROUP_COLUMNS)) + SKEW;
    args->weight_point_step = args->depth_block * args->kernels->panel_width + SKEW;
    return sizeof(float) * (WINOGRAD_POINTS * (args->input_point_step + args->product_point_step) +
                            WINOGRAD_INPUT * args->weight_point_step);
}

// A matrix for each group, with rows in the order: tap along the depth, channel, tap in the plane.
static Packed pack_weights(Planner *planner, const Convolution *convolution,
                           const WinogradArgs *args) {
    const ConvGeometry *g = &convolution->geometry;
    const Value *value = convolution->node->inputs[1];
    const View source = dense_packing_source(planner, value, true);
    const int64_t taps = g->window.kernel[Z], columns = g->out_channels / args->groups;
    const int64_t depth = taps * args->channels * 9;
    const Matrices matrices = {{SHAPE(args->groups), 1, {{.step = {columns * depth}}}},
                               {SHAPE(taps, args->channels, 9), 1, {{.step = {9, 9 * taps, 1}}}},
                               columns,
                               depth};
    return pack_matrices(planner, value, &source, matrices);
}

bool lower_winograd(Planner *planner, const Convolution *convolution) {
    const Cpu *cpu = cpu_of(planner);
    const ConvGeometry *g = &convolution->geometry;
    if (!cpu->uses_winograd || !is_plain_3x3(g))
        return false;
    WinogradArgs args = {.kernels = cpu->kernels,
                         .window = g->window,
                         .groups = g->groups,
                         .tiles_down = ceil_div(g->window.output[Y], WINOGRAD_OUTPUT),
                         .tiles_across = ceil_div(g->window.output[X], WINOGRAD_OUTPUT)};
    args.channels = g->in_channels / args.groups;
    args.tile_count = g->batch * g->window.output[Z] * args.tiles_down * args.tiles_across;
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
                       .kernel = "winograd",
                       .flops = convolution_flops(g),
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    convolution_finish(planner, &to);
    return true;
}
