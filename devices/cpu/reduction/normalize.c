// The normalisations that subtract a mean and divide by a deviation.
#include "devices/cpu/elementwise/elementwise.h"
#include "devices/cpu/reduction/reduce.h"
#include "ops/fused.h"
#include "ops/normalization.h"
#include "ops/support.h"

#include <math.h>

enum { ROWS_TASK_ELEMENTS = 6 << 10 };

typedef struct {
    const Kernels *kernels;
    Normalization how;
    Ref input, output, gamma, beta;
    Extent extent;
    int64_t task_count;
} RowsArgs;

static void run_rows(const void *step_args, const StepContext *context, int64_t task) {
    const RowsArgs *args = step_args;
    const int64_t columns = args->extent.columns;
    const Span rows = even_part(args->extent.rows, args->task_count, task);
    const Extent extent = {rows.end - rows.begin, columns};
    const Target to = {(float *)step_address(context, args->output) + rows.begin * columns,
                       columns};
    const Source from = {(const float *)step_address(context, args->input) + rows.begin * columns,
                         columns, false};
    Normalization how = args->how;
    how.gamma = step_address(context, args->gamma);
    how.beta = step_address(context, args->beta);
    args->kernels->normalize(&how, to, from, extent);
}

// The input lies without gaps in `order`, as the rows of `args.extent`.
static View emit_rows(Planner *planner, const View *input, const AxisOrder *order,
                      const View *weights, RowsArgs args) {
    const View output = new_in_order(planner, OVR_F32, &input->shape, order);
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, input);
    args.output = planner_use(planner, &output);
    args.gamma = planner_use(planner, &weights[0]);
    args.beta = planner_use(planner, &weights[1]);
    if (input->buffer != weights[0].buffer && input->buffer != weights[1].buffer)
        planner_allow_overwrite(planner, &output, input);
    const int64_t cost = args.extent.rows * (args.extent.columns + args.kernels->lanes);
    args.task_count = tasks_over(planner, input, cost / ROWS_TASK_ELEMENTS, args.extent.rows);
    const Step step = {.run = run_rows, .task_count = args.task_count, .kernel = "normalize"};
    planner_add_step(planner, step, &args, sizeof args);
    return output;
}

// Inputs 1 and 2, if `weight_count` includes them, are gamma and beta.
static void lower_rows(Planner *planner, const Node *node, unsigned axes, int weight_count,
                       RowsArgs args) {
    const AxisOrder vector = order_plain(1);
    View weights[2] = {0};
    for (int i = 0; i < weight_count; i++)
        weights[i] = input_in_order(planner, node->inputs[1 + i], &vector);
    View input;
    AxisOrder order;
    const AxisSplit split = input_around(planner, node->inputs[0], axes, true, &input, &order);
    args.extent = (Extent){split.outer, split.extent};
    const View output = emit_rows(planner, &input, &order, weights, args);
    planner_place(planner, &node->outputs[0], &output);
}

typedef struct {
    AxisSplit split; // items, pixels, channels
    int64_t chunks, groups;
    double epsilon;
    Ref chunk_means, chunk_square_sums, gamma;
    Ref means, scales; // [items, channels]
} GroupArgs;

// The squared distances of a whole are those within its parts, plus those between their means.
static void finish_group(const GroupArgs *args, const StepContext *context, int64_t item,
                         Span channels) {
    const int64_t width = args->split.inner;
    const float *means =
        (const float *)step_address(context, args->chunk_means) + item * args->chunks * width;
    const float *square_sums =
        (const float *)step_address(context, args->chunk_square_sums) + item * args->chunks * width;
    const double origin =
        means[channels.begin]; // near enough to the mean to keep the squares exact
    double sum = 0;
    double squares = 0;
    for (int64_t chunk = 0; chunk < args->chunks; chunk++) {
        const Span rows = even_part(args->split.extent, args->chunks, chunk);
        for (int64_t c = chunk * width + channels.begin; c < chunk * width + channels.end; c++) {
            const double weighted = (means[c] - origin) * (double)(rows.end - rows.begin);
            sum += weighted;
            squares += square_sums[c] + weighted * (means[c] - origin);
        }
    }
    const double count = (double)(args->split.extent * (channels.end - channels.begin));
    const double deviation = sqrt((squares - sum * sum / count) / count + args->epsilon);
    const float *gamma = step_address(context, args->gamma);
    for (int64_t c = channels.begin; c < channels.end; c++) {
        ((float *)step_address(context, args->means))[item * width + c] =
            (float)(origin + sum / count);
        ((float *)step_address(context, args->scales))[item * width + c] =
            (float)((gamma ? gamma[c] : 1) / deviation);
    }
}

static void run_groups(const void *step_args, const StepContext *context, int64_t item) {
    const GroupArgs *args = step_args;
    for (int64_t group = 0; group < args->groups; group++)
        finish_group(args, context, item, even_part(args->split.inner, args->groups, group));
}

// Starts a chain that subtracts the means of groups of columns, and gives what is to scale them.
// The input lies in `order`, where the axes of the mask are the rows of `args.split`.
static Chain centre_columns(Planner *planner, const Node *node, const AxisOrder *order,
                            unsigned mask, GroupArgs args, const View *gamma, View *scales) {
    const View input = input_in_order(planner, node->inputs[0], order);
    View chunk_means;
    View chunk_square_sums;
    emit_chunk_moments(planner, &input, args.split, &chunk_means, &chunk_square_sums);
    const Shape kept = shape_reduced(&input.shape, mask);
    const View means = new_in_order(planner, OVR_F32, &kept, order);
    *scales = new_in_order(planner, OVR_F32, &kept, order);
    args.chunks = reduce_chunk_count(args.split);
    args.chunk_means = planner_use(planner, &chunk_means);
    args.chunk_square_sums = planner_use(planner, &chunk_square_sums);
    args.gamma = planner_use(planner, gamma);
    args.means = planner_use(planner, &means);
    args.scales = planner_use(planner, scales);
    planner_add_step(
        planner,
        (Step){.run = run_groups, .task_count = args.split.outer, .kernel = "group statistics"},
        &args, sizeof args);
    Chain chain = chain_start(planner, node, &input);
    chain_add(&chain, BINARY_SUBTRACT, &means);
    return chain;
}

static View vector_along(Planner *planner, const Node *node, int input, int axis, int rank) {
    const View vector = input_floats(planner, node->inputs[input]);
    return along_axis(&vector, axis, rank);
}

// In the plain layout each group is a row, if there are enough of them to share out.
static bool lower_group_rows(Planner *planner, const OpCall *call) {
    enum { FEWEST_GROUPS = 8 };
    const Node *node = call->node;
    const GroupNormAttrs *attrs = call->attrs;
    View input = planner_view(planner, node->inputs[0]);
    const int rank = input.shape.rank;
    const AxisOrder order = order_plain(rank);
    const int64_t rows = input.shape.dims[AXIS_BATCH] * attrs->groups;
    if (rows < FEWEST_GROUPS || input.strides.step[rank - 1] != 1 ||
        input.strides.step[AXIS_CHANNEL] == 1)
        return false;
    input = input_in_order(planner, node->inputs[0], &order);
    const View scales = vector_along(planner, node, 1, AXIS_CHANNEL, rank);
    const View shifts = vector_along(planner, node, 2, AXIS_CHANNEL, rank);
    const RowsArgs args = {.how = {.centres = true, .epsilon = (float)attrs->epsilon},
                           .extent = {rows, shape_count(&input.shape) / rows}};
    const View normal = emit_rows(planner, &input, &order, (View[2]){0}, args);
    Chain chain = chain_start(planner, node, &normal);
    chain_scale_shift(&chain, &scales, &shifts);
    chain_finish(planner, &chain);
    return true;
}

// Statistics by channel first, which suits channels-last, then an elementwise chain.
static bool lower_group_norm(Planner *planner, const OpCall *call) {
    if (lower_group_rows(planner, call))
        return true;
    const Node *node = call->node;
    const GroupNormAttrs *attrs = call->attrs;
    const Shape *shape = &call->in[0].shape;
    const AxisOrder order = order_channels_last(shape->rank);
    const AxisOrder vector = order_plain(1);
    const View gamma = input_in_order(planner, node->inputs[1], &vector);
    const View shifts = vector_along(planner, node, 2, AXIS_CHANNEL, shape->rank);
    const GroupArgs args = {{shape->dims[AXIS_BATCH], shape_product(shape, AXIS_DEPTH, shape->rank),
                             shape->dims[AXIS_CHANNEL]},
                            .groups = attrs->groups,
                            .epsilon = attrs->epsilon};
    View scales;
    Chain chain = centre_columns(planner, node, &order, ~0U << AXIS_DEPTH, args, &gamma, &scales);
    chain_scale_shift(&chain, &scales, &shifts);
    chain_finish(planner, &chain);
    return true;
}

// The same way keeps the layout of a norm over long axes that are not the innermost.
static bool lower_columns(Planner *planner, const Node *node, unsigned axes, int weight_count,
                          double epsilon) {
    enum { SHORTEST_COLUMN = 128 };
    const View input = planner_view(planner, node->inputs[0]);
    const AxisOrder order = order_of(&input);
    bool is_apart;
    const AxisSplit split = split_around(&input.shape, &order, axes, &is_apart);
    if (is_apart || split.extent < SHORTEST_COLUMN || split.inner < cpu_of(planner)->kernels->lanes)
        return false;
    View scales;
    Chain chain = centre_columns(planner, node, &order, axes,
                                 (GroupArgs){split, .groups = split.inner, .epsilon = epsilon},
                                 &(View){0}, &scales);
    chain_add(&chain, BINARY_MULTIPLY, &scales);
    for (int i = 1; i <= weight_count; i++) {
        const View weights = vector_along(planner, node, i, input.shape.rank - 1, input.shape.rank);
        chain_add(&chain, i == 1 ? BINARY_MULTIPLY : BINARY_ADD, &weights);
    }
    chain_finish(planner, &chain);
    return true;
}

static bool lower_layer_norm(Planner *planner, const OpCall *call) {
    const double epsilon = ((const NormAttrs *)call->attrs)->epsilon;
    const Normalization how = {node_is(call->node, "LayerNorm"), (float)epsilon};
    const unsigned axes = 1U << (call->in[0].shape.rank - 1);
    if (!how.centres || !lower_columns(planner, call->node, axes, call->in_count - 1, epsilon))
        lower_rows(planner, call->node, axes, call->in_count - 1, (RowsArgs){.how = how});
    return true;
}

static bool lower_mvn(Planner *planner, const OpCall *call) {
    const MvnAttrs *attrs = call->attrs;
    unsigned axes;
    if (!op_has_values(call, INPUT(1)) || !planner_check(planner, mvn_axes(call, &axes)))
        return false;
    if (!attrs->normalize_variance) {
        const View means =
            reduce_value(planner, call->node->inputs[0], axes, (Reduction){.averages = true});
        chain_combine_input(planner, call->node, BINARY_SUBTRACT, &means);
        return true;
    }
    Normalization how = {.centres = true};
    *(attrs->epsilon_inside_sqrt ? &how.epsilon : &how.epsilon_outside) = (float)attrs->epsilon;
    if (!attrs->epsilon_inside_sqrt || !lower_columns(planner, call->node, axes, 0, attrs->epsilon))
        lower_rows(planner, call->node, axes, 0, (RowsArgs){.how = how});
    return true;
}

const Lowering normalize_lowerings[] = {
    {"LayerNorm", F32_ONLY, lower_layer_norm},
    {"RMSNorm", F32_ONLY, lower_layer_norm},
    {"MVN", F32_ONLY, lower_mvn},
    {"GroupNormalization", F32_ONLY, lower_group_norm},
    {0},
};
