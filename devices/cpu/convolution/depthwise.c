// Which of the 1x1 convolutions around a depthwise one to run in its step, and in how many bands.
// No choice here changes a result.
#include "devices/cpu/convolution/convolution.h"
#include "devices/cpu/convolution/separable.h"
#include "devices/cpu/product/pairing.h"

enum {
    COPIED_TILE_BYTES = 40 << 10,
    PROJECTED_BAND_BYTES = 192 << 10,
    EXPANDED_BAND_BYTES = 512 << 10, // in L2, but large, as shared rows are computed twice
    LARGEST_ROW_BYTES = 16 << 20,
    FEWEST_PROJECTED_PIXELS = 96,
    LARGEST_POINTWISE = 256 << 10, // weights, which every band reads
    SMALLEST_TASK = 1 << 16,       // multiply-adds
    // In the time of multiply-adds: one tap, and writing a value out for another step to read.
    TAP_COST = 2,
    ROUND_TRIP_COST = 16,
};
enum { Y = WINDOW_Y, X = WINDOW_X };

typedef struct {
    const Convolution *expansion, *depthwise, *projection; // the outer two may be NULL
    int64_t bands, panel_groups;
    double cost; // multiply-adds of the busiest thread, times the threads
} Separable;

static int64_t tile_row_size(const Kernels *kernels, const ConvGeometry *g) {
    const int64_t pixel = panel_row_size(kernels, panel_columns(kernels, g->groups, 0));
    return saturating_multiply(separable_tile_width(&g->window), pixel);
}

static int64_t unprojected_row_size(const Kernels *kernels, const Separable *block) {
    const ConvGeometry *g = &block->depthwise->geometry;
    return block->projection ? g->window.output[X] * panel_row_size(kernels, g->groups) : 0;
}

static bool is_depthwise(const Planner *planner, const ConvGeometry *g) {
    return g->groups > 1 && g->groups == g->in_channels && g->groups == g->out_channels &&
           g->window.rank <= 2 &&
           saturating_multiply(tile_row_size(cpu_of(planner)->kernels, g),
                               window_span(&g->window, Y)) <=
               LARGEST_ROW_BYTES / (int64_t)sizeof(float);
}

static bool is_pointwise(const Planner *planner, const ConvGeometry *g) {
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        if (g->window.kernel[axis] != 1 || g->window.stride[axis] != 1 ||
            g->window.pad_begin[axis] || g->window.pad_end[axis])
            return false;
    return g->groups == 1 && g->in_channels * g->out_channels <= LARGEST_POINTWISE &&
           !sizes_suit_pairs(planner, g->in_channels, g->out_channels) &&

           !sizes_suit_narrow(cpu_of(planner)->kernels, g->in_channels, g->out_channels);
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
                                              : COPIED_TILE_BYTES) /
                         (int64_t)sizeof(float);
    int64_t rows = (room - shared_rows * tile_row) /
                   (window->stride[Y] * tile_row + unprojected_row_size(kernels, block));
    // Never so few that most of each tile is shared with its neighbours.
    rows = max_i64(rows, max_i64(2 * shared_rows / window->stride[Y], 1));
    if (block->projection)
        rows = max_i64(rows, ceil_div(FEWEST_PROJECTED_PIXELS, window->output[X]));
    return ceil_div(window->output[Y], rows);
}

static Separable cut_into_tasks(const Planner *planner, Separable block) {
    const Kernels *kernels = cpu_of(planner)->kernels;
    const ConvGeometry *g = &block.depthwise->geometry;
    const Window *window = &g->window;
    const int64_t height = window->output[Y];
    const double later_work =
        TAP_COST * multiply_adds(block.depthwise) + multiply_adds(block.projection);
    const bool is_small = later_work + multiply_adds(block.expansion) < 2.0 * SMALLEST_TASK;
    block.panel_groups =
        block.projection || is_small ? 1 : ceil_div(g->groups, kernels->panel_width);
    block.bands = fewest_bands(kernels, &block);
    if (!is_small)
        block.bands = balanced_parts(max_i64(height / (block.expansion ? 7 : 2), block.bands),
                                     block.bands, g->batch * block.panel_groups, planner->threads);

    const int64_t shared_rows =
        (block.bands - 1) * max_i64(window_span(window, Y) - window->stride[Y], 0);
    const int64_t tasks = g->batch * block.bands * block.panel_groups;
    block.cost = later_work + multiply_adds(block.expansion) *
                                  (1 + (double)shared_rows / (double)window->input[Y]);
    if (!is_small)
        block.cost *= (double)round_up(tasks, planner->threads) / (double)tasks;
    if (!is_small && block.bands <= planner->threads && g->batch == 1)
        block.cost *= (double)round_up(height, block.bands) / (double)height;
    return block;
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
    Separable without = cut_into_tasks(planner, (Separable){expansion, depthwise});
    if (!projection)
        return without;
    const Separable with = cut_into_tasks(planner, (Separable){expansion, depthwise, projection});
    without.cost += cost_apart(projection, depthwise->geometry.groups);
    return with.cost <= without.cost ? with : without;
}

static Packed pack_pointwise(Planner *planner, const Convolution *convolution) {
    return pack_filters(planner, convolution->node->inputs[1], convolution->geometry.out_channels,
                        cpu_of(planner)->widens_in_registers);
}

static Pointwise pointwise_use(Planner *planner, const Packed *weights) {
    return (Pointwise){packed_use(planner, weights), gemm_even_columns(planner, weights->depth, 1)};
}

// `staged` is the expansion's input, if that is no 1x1 convolution; else NULL.
static void emit(Planner *planner, const Separable *block, const StagedInput *staged) {
    const Convolution *first = block->expansion ? block->expansion : block->depthwise;
    const Convolution *last = block->projection ? block->projection : block->depthwise;
    const ConvGeometry *g = &block->depthwise->geometry;
    const View input =
        staged ? staged->view : input_contiguous(planner, first->node->inputs[0], AXIS_CHANNEL);
    const Packed none = {.depth = 0};
    const Packed expansion = block->expansion ? pack_pointwise(planner, first) : none;
    const Packed weights =
        pack_filters(planner, block->depthwise->node->inputs[1], g->groups, false);
    const Packed projection = block->projection ? pack_pointwise(planner, last) : none;
    Destination to = convolution_destination(planner, last);

    const Kernels *kernels = cpu_of(planner)->kernels;
    const int64_t band_rows = ceil_div(g->window.output[Y], block->bands);
    const int64_t tile_rows = lines_for(&g->window, Y, band_rows);
    SeparableArgs args = {.kernels = kernels,
                          .window = g->window,
                          .input = planner_use(planner, &input),
                          .input_strides = view_as_volume(&input).strides,
                          .output_strides = to.output.strides,
                          .expansion = pointwise_use(planner, &expansion),
                          .projection = pointwise_use(planner, &projection),
                          .weights = packed_use(planner, &weights),
                          .expansion_epilogue = first->fusion.epilogue,
                          .depthwise_epilogue = block->depthwise->fusion.epilogue,
                          .to = destination_use(planner, &to),
                          .bands = block->bands,
                          .panel_groups = block->panel_groups,
                          .tile_size = tile_rows * tile_row_size(kernels, g)};
    args.staged_start = args.tile_size + band_rows * unprojected_row_size(kernels, block);
    if (staged) {
        args.staging = staged->staging;
        args.expansion.a_columns = staged->a_columns;
    }
    destination_reuse_residual(planner, &to, args.input);
    static const char *const NAMES[2][2] = {{"depthwise", "depthwise + gemm"},
                                            {"gemm + depthwise", "gemm + depthwise + gemm"}};
    const Step step = {
        .run = run_separable,
        .task_count = g->batch * block->bands * block->panel_groups,
        .scratch_bytes =
            (args.staged_start + (staged ? staged_size(&args.staging, tile_rows) : 0)) *
            sizeof(float),
        .kernel = NAMES[block->expansion != NULL][block->projection != NULL],
        .flops = 2 * (multiply_adds(block->expansion) + multiply_adds(block->depthwise) +
                      multiply_adds(block->projection)),
        .node = first->node,
        .last_node = to.last};
    planner_add_step(planner, step, &args, sizeof args);
    fusion_absorb(planner, first->node, to.last);
    convolution_finish(planner, &to);
}

static bool has_depthwise_weights(const Node *node) {
    if (!node || !node_is(node, "Convolution"))
        return false;
    const Shape *weights = &node->inputs[1]->shape;
    return weights->rank > node->inputs[0]->shape.rank && weights->dims[1] == 1 &&
           weights->dims[2] == 1;
}

bool may_join_depthwise(const Planner *planner, const Convolution *convolution) {
    const Node *before = convolution->node->inputs[0]->producer;
    while (before->in_epilogue && !node_is(before, "Add"))
        before = before->inputs[0]->producer;
    return is_pointwise(planner, &convolution->geometry) &&
           (has_depthwise_weights(before) ||
            has_depthwise_weights(value_sole_consumer(convolution->fusion.last->outputs)));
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
        (staged || is_pointwise(planner, &first->geometry)) && find_next(planner, first, &second);
    const Convolution *depthwise = expands ? &second : first;
    if (!is_depthwise(planner, &depthwise->geometry))
        return false;
    const bool projects = find_next(planner, depthwise, &third) &&
                          is_pointwise(planner, &third.geometry) &&
                          !is_better_as_expansion(planner, &third);
    const Separable block =
        choose(planner, expands ? first : NULL, depthwise, projects ? &third : NULL);
    if (expands && block.cost > cost_apart(first, depthwise->geometry.groups) +
                                    choose(planner, NULL, depthwise, projects ? &third : NULL).cost)
        return false;
    emit(planner, &block, staged);
    return true;
}

bool lower_separable(Planner *planner, const Convolution *first) {
    return lower_block(planner, first, NULL);
}

bool lower_staged_separable(Planner *planner, const Convolution *first, const StagedInput *input) {
    return lower_block(planner, first, input);
}
