// Which of the 1x1 convolutions around a depthwise one to run in its step. No choice here changes a
// result.
#include "devices/cpu/convolution/separable_tasks.h"

enum {
    LARGEST_ROW_BYTES = 16 << 20,
    LARGEST_POINTWISE = 256 << 10, // weights, which every band reads
    ROUND_TRIP_COST = 16, // in multiply-adds, of writing a value out for another step to read
};
enum { Y = WINDOW_Y, X = WINDOW_X };

static bool is_depthwise(const Planner *planner, const ConvGeometry *g) {
    return g->groups > 1 && g->groups == g->in_channels && g->groups == g->out_channels &&
           g->window.rank <= 2 &&
           saturating_multiply(g->window.input[X] * cpu_of(planner)->kernels->panel_width,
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
    Separable without = separable_cut(planner, (Separable){expansion, depthwise, NULL, width});
    if (!projection)
        return without;
    const Separable with =
        separable_cut(planner, (Separable){expansion, depthwise, projection, width});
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
        block = separable_cut(planner, block);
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
    const int64_t room = separable_lay_out(&block, &args);
    if (args.projection.depth_blocks <= 1)
        destination_reuse_residual(planner, &to, args.input);
    const Step step = {.run = run_separable,
                       .task_count = g->batch * block.stretches * block.panel_groups,
                       .scratch_bytes = room * sizeof(float),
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
