// Which of the 1x1 convolutions around a depthwise one to run in its step, and in how many bands.
// No choice here changes a result.

#include "devices/cpu/convolution/separable_step.h"

#include <math.h>

enum {
    LONE_BAND_BYTES = 128 << 10,
    PROJECTED_BAND_BYTES = 192 << 10,
    EXPANDED_BAND_BYTES = 512 << 10, // in L2, but large, as shared rows are computed twice
    LARGEST_ROW_BYTES = 16 << 20,
    FEWEST_PROJECTED_PIXELS = 96,
    LARGEST_POINTWISE = 256 << 10, // weights, which every band reads
    SMALLEST_TASK = 1 << 16,       // multiply-adds
    // In the time of multiply-adds: one tap, and writing a value out for another step to read.
    TAP_COST = 2,
    ROUND_TRIP_COST = 16,
    TRANSFER_COST = 10, // of a value that is likely to go to another core
};
enum { Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const Convolution *expansion, *depthwise, *projection; // the outer two may be NULL
    int panel_width;
    bool copies_rows; // the expansion does, in each task
    int64_t bands, panel_groups;
    double cost; // multiply-adds of the busiest thread, times the threads
} Separable;

static int64_t tile_row_size(const Kernels *kernels, const ConvGeometry *g) {
    const int64_t pixel = panel_row_size(kernels, panel_columns(kernels, g->groups, 0));
    return saturating_multiply(g->window.input[X], pixel);
}

static int64_t unprojected_row_size(const Kernels *kernels, const Separable *block) {
    const ConvGeometry *g = &block->depthwise->geometry;
    return block->projection ? g->window.output[X] * unprojected_pixel_step(kernels, g->groups) : 0;
}

static bool is_depthwise(const Planner *planner, const ConvGeometry *g) {
    return g->groups > 1 && g->groups == g->in_channels && g->groups == g->out_channels &&
           g->window.rank <= 2 &&
           saturating_multiply(tile_row_size(cpu_of(planner)->kernels, g),
                               window_span(&g->window, Y)) <=
               LARGEST_ROW_BYTES / (int64_t)sizeof(float);
}

static bool is_pointwise(const ConvGeometry *g) {
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        if (g->window.kernel[axis] != 1 || g->window.stride[axis] != 1 ||
            g->window.pad_begin[axis] || g->window.pad_end[axis])
            return false;
    return g->groups == 1 && g->in_channels * g->out_channels <= LARGEST_POINTWISE;
}

// The convolution that alone reads this one's output, if it could run right after it.
static bool find_next(Planner *planner, const Convolution *convolution, Convolution *next) {
    const Value *output = &convolution->fusion.last->outputs[0];
    const Node *node = value_sole_consumer(output);
    return !convolution->fusion.residual && node && node->inputs[0] == output &&
           planner_is_pending(planner, node) && node_is(node, "Convolution") &&
           planner_is_ready(planner, node->inputs[1]) && convolution_describe(planner, node, next);
}

static double multiply_adds(const Convolution *convolution) {
    return convolution ? convolution_flops(&convolution->geometry) / 2 : 0;
}

static int64_t fewest_bands(const Kernels *kernels, const Separable *block) {
    const Window *window = &block->depthwise->geometry.window;
    const int64_t tile_row = tile_row_size(kernels, &block->depthwise->geometry);
    const int64_t shared_rows = max_i64(window_span(window, Y) - window->stride[Y], 0);
    const int64_t room = (block->expansion    ? EXPANDED_BAND_BYTES
                          : block->projection ? PROJECTED_BAND_BYTES
                                              : LONE_BAND_BYTES) /
                         (int64_t)sizeof(float);
    int64_t rows = (room - shared_rows * tile_row) /
                   (window->stride[Y] * tile_row + unprojected_row_size(kernels, block));
    // Never so few that most of each tile is shared with its neighbours.
    rows = max_i64(rows, max_i64(2 * shared_rows / window->stride[Y], 1));
    if (block->projection)
        rows = max_i64(rows, ceil_div(FEWEST_PROJECTED_PIXELS, window->output[X]));
    return ceil_div(window->output[Y], rows);
}

// A task reads its weights from afar, at the cost of a few pixels, and may copy its rows.
static double cost_of(const Planner *planner, const Separable *block) {
    enum { PIXELS_FOR_WEIGHTS = 3, COLUMNS_FOR_COPY = 12 };
    const ConvGeometry *g = &block->depthwise->geometry;
    const Window *window = &g->window;
    const int64_t rows = ceil_div(window->output[Y], block->bands);
    const int64_t panels = ceil_div(ceil_div(g->groups, block->panel_width), block->panel_groups);
    const int64_t channels = min_i64(panels * block->panel_width, g->groups);
    const int64_t lines = min_i64(
        lines_for(window, Y, rows) - (block->bands <= 2) * window->pad_begin[Y], window->input[Y]);
    const int64_t pixels = rows * window->output[X];
    double task =
        (double)TAP_COST * (double)(pixels * channels) * (double)window_volume(window->kernel);
    if (block->expansion) {
        const ConvGeometry *first = &block->expansion->geometry;
        task += (double)(max_i64(lines, 0) * window->input[X] + PIXELS_FOR_WEIGHTS) *
                (double)(first->in_channels * window_volume(first->window.kernel)) *
                (double)(channels + block->copies_rows * COLUMNS_FOR_COPY);
    }
    if (block->panel_groups > 1) // the steps on either side share out rows
        task += TRANSFER_COST * (double)(pixels * channels);
    if (block->projection)
        task += (double)(pixels + PIXELS_FOR_WEIGHTS) *
                (double)(channels * block->projection->geometry.out_channels);
    return task * (double)round_up(g->batch * block->bands * block->panel_groups, planner->threads);
}

static Separable cut_into_tasks(const Planner *planner, Separable block) {
    const ConvGeometry *g = &block.depthwise->geometry;
    const double work = TAP_COST * multiply_adds(block.depthwise) +
                        multiply_adds(block.projection) + multiply_adds(block.expansion);
    block.bands = fewest_bands(cpu_of(planner)->kernels, &block);
    block.panel_groups = 1;
    block.cost = work;
    if (work < 2.0 * SMALLEST_TASK)
        return block;
    const int64_t most_bands = min_i64(block.bands + planner->threads, g->window.output[Y]);
    const int64_t most_groups =
        block.projection ? 1 : min_i64(ceil_div(g->groups, block.panel_width), planner->threads);
    Separable best = {.cost = INFINITY};
    for (; block.bands <= most_bands; block.bands++) {
        for (block.panel_groups = 1; block.panel_groups <= most_groups; block.panel_groups++) {
            block.cost = cost_of(planner, &block);
            best = block.cost < best.cost ? block : best;
        }
    }
    return best;
}

// What a 1x1 convolution costs in a step of its own, with `channels` on the depthwise side.
static double cost_apart(const Convolution *pointwise, int64_t channels) {
    const ConvGeometry *g = &pointwise->geometry;
    return multiply_adds(pointwise) +
           ROUND_TRIP_COST * (double)(g->batch * channels * window_volume(g->window.output));
}

// The cheaper way with this expansion, or with none. Its cost includes any projection left out.
static Separable choose(const Planner *planner, const Convolution *expansion,
                        const Convolution *depthwise, const Convolution *projection) {
    const int width = cpu_of(planner)->kernels->panel_width;
    Separable without = cut_into_tasks(planner, (Separable){expansion, depthwise, NULL, width});
    if (!projection)
        return without;
    const Separable with =
        cut_into_tasks(planner, (Separable){expansion, depthwise, projection, width});
    without.cost += cost_apart(projection, depthwise->geometry.groups);
    return with.cost <= without.cost ? with : without;
}

static StepWeights pack_taps(Planner *planner, const Convolution *depthwise) {
    const Value *value = depthwise->node->inputs[1];
    const View source = dense_packing_source(planner, value, false);
    const int64_t taps = window_volume(depthwise->geometry.window.kernel);
    const Matrices rows = {
        {SHAPE(taps), 1, {{.step = {1}}}}, {.operand_count = 1}, depthwise->geometry.groups, taps};
    const Packed packed = pack_matrices(planner, value, &source, rows);
    return packed_use(planner, &packed);
}

// Returns its size.
static int64_t lay_out_room(const Separable *block, SeparableArgs *args) {
    const Window *window = &args->window;
    const int64_t rows = ceil_div(window->output[Y], block->bands);
    const int64_t lines = min_i64(lines_for(window, Y, rows), window->input[Y]);
    SeparableRoom *room = &args->room;
    room->unprojected =
        block->expansion ? lines * tile_row_size(args->kernels, &block->depthwise->geometry) : 0;
    room->staged = room->unprojected + rows * unprojected_row_size(args->kernels, block);
    room->pass =
        room->staged + (args->staging.layout.planes ? staged_size(&args->staging, lines) : 0);
    return room->pass + max_i64(pixel_pass_room(&args->expansion, lines * window->input[X]),
                                pixel_pass_room(&args->projection, rows * window->output[X]));
}

// `staged` is the expansion's input, if that is no 1x1 convolution; else NULL.
static void emit(Planner *planner, Separable block, const StagedInput *staged) {
    static const Strides CHANNELS_ADJACENT = {.step[AXIS_CHANNEL] = 1};
    static const char *const NAMES[2][2] = {{"depthwise", "depthwise + gemm"},
                                            {"gemm + depthwise", "gemm + depthwise + gemm"}};
    const Convolution *first = block.expansion ? block.expansion : block.depthwise;
    const Convolution *last = block.projection ? block.projection : block.depthwise;
    const ConvGeometry *g = &block.depthwise->geometry;
    const View input =
        staged ? staged->view : input_contiguous(planner, first->node->inputs[0], AXIS_CHANNEL);
    SeparableArgs args = {.kernels = cpu_of(planner)->kernels,
                          .window = g->window,
                          .input_strides = view_as_volume(&input).strides,
                          .staging = staged ? staged->staging : (Staging){.layout.planes = 0},
                          .expansion_epilogue = first->fusion.epilogue,
                          .depthwise_epilogue = block.depthwise->fusion.epilogue};
    if (block.expansion) {
        args.expansion =
            convolution_factor(planner, first, staged ? &staged->strides : &CHANNELS_ADJACENT);
        block.panel_width = args.expansion.panel_width;
        block.copies_rows = args.expansion.form->copies_rows;
        block = cut_into_tasks(planner, block);
    }
    args.weights = pack_taps(planner, block.depthwise);
    if (block.projection)
        args.projection = convolution_factor(planner, last, &CHANNELS_ADJACENT);
    Destination to = convolution_destination(planner, last);
    weights_use_again(planner, &args.expansion.weights);
    weights_use_again(planner, &args.weights);
    weights_use_again(planner, &args.projection.weights);
    args.input = planner_use(planner, &input);
    args.to = destination_use(planner, &to);
    args.output_strides = to.output.strides;
    args.panel_width = block.panel_width;
    args.bands = block.bands;
    args.panel_groups = block.panel_groups;
    if (args.projection.depth_blocks <= 1)
        destination_reuse_residual(planner, &to, args.input);
    const Step step = {.run = run_separable,
                       .task_count = g->batch * block.bands * block.panel_groups,
                       .scratch_bytes = lay_out_room(&block, &args) * sizeof(float),
                       .kernel = NAMES[block.expansion != NULL][block.projection != NULL],
                       .flops =
                           2 * (multiply_adds(block.expansion) + multiply_adds(block.depthwise) +
                                multiply_adds(block.projection)),
                       .node = first->node,
                       .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    fusion_absorb(planner, first->node, to.last);
    convolution_finish(planner, &to);
}

// A step had better end at the smaller of two tensors.
static bool is_better_as_expansion(Planner *planner, const Convolution *pointwise) {
    Convolution next;
    return pointwise->geometry.out_channels > pointwise->geometry.in_channels &&
           find_next(planner, pointwise, &next) && is_depthwise(planner, &next.geometry);
}

static bool lower_block(Planner *planner, const Convolution *first, const StagedInput *staged) {
    Convolution second;
    Convolution third;
    const bool expands =
        (staged || is_pointwise(&first->geometry)) && find_next(planner, first, &second);
    const Convolution *depthwise = expands ? &second : first;
    if (!is_depthwise(planner, &depthwise->geometry))
        return false;
    const bool projects = find_next(planner, depthwise, &third) && is_pointwise(&third.geometry) &&
                          !is_better_as_expansion(planner, &third);
    const Separable block =
        choose(planner, expands ? first : NULL, depthwise, projects ? &third : NULL);
    if (expands && block.cost > cost_apart(first, depthwise->geometry.groups) +
                                    choose(planner, NULL, depthwise, projects ? &third : NULL).cost)
        return false;
    emit(planner, block, staged);
    return true;
}

bool lower_separable(Planner *planner, const Convolution *first) {
    return lower_block(planner, first, NULL);
}

bool lower_staged_separable(Planner *planner, const Convolution *first, const StagedInput *input) {
    return lower_block(planner, first, input);
}
