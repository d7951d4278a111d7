// Whether Winograd's way pays for a convolution, and how its tiles are cut into tasks.
#include "devices/cpu/convolution/winograd_step.h"

enum {
    SKEW = LINE_FLOATS, // keeps the points' matrices out of each other's cache sets
};
enum { Z = WINDOW_Z, Y = WINDOW_Y, X = WINDOW_X };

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
static bool beats_direct(const Cpu *cpu, const ConvGeometry *g, const WinogradArgs *args) {
    const Kernels *kernels = cpu->kernels;
    const double direct_rate = cpu->uses_pairs ? 0.6 : 0.85; // where it takes the quickest form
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
    return per_tile * (double)tiles + weights < direct_rate * direct;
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
        !beats_direct(cpu, g, &args))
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
