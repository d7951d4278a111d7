// Softmax and the normalisations.
#include "devices/cpu/elementwise.h"
#include "devices/cpu/reduce.h"
#include "ops/fused.h"
#include "ops/normalization.h"
#include "ops/support.h"

#include <float.h>
#include <math.h>

enum { ROWS_TASK_ELEMENTS = 6 << 10, LONGEST_SHORT_ROW = 32 };

typedef struct {
    const Kernels *kernels;
    bool is_softmax, is_logarithm;
    Normalization how;
    Ref input, output, gamma, beta;
    Extent extent;
    int64_t task_count;
} RowsArgs;

// Short rows, such as a detector's class scores, go through as the columns of a panel.
static void softmax_short_rows(const Kernels *kernels, Target to, Source from, Extent extent) {
    float panel[(LONGEST_SHORT_ROW + 2) * WIDEST_PANEL] = {0};
    float *maxima = panel + LONGEST_SHORT_ROW * WIDEST_PANEL;
    float *sums = maxima + WIDEST_PANEL;
    const int width = kernels->panel_width;
    for (int64_t row = 0; row < extent.rows; row += width) {
        const Extent part = {min_i64(width, extent.rows - row), extent.columns};
        const Extent turned = {part.columns, part.rows};
        for (int i = 0; i < WIDEST_PANEL; i++) {
            maxima[i] = -FLT_MAX;
            sums[i] = 0;
        }
        kernels->transpose(panel, width, from.data + row * from.row_step, from.row_step, part);
        kernels->softmax_columns(&(SoftmaxColumns){width, panel, part.columns, maxima, sums});
        kernels->binary(BINARY_DIVIDE, (Target){panel, width}, (Source){panel, width},
                        (Source){sums}, turned);
        kernels->transpose(to.data + row * to.row_step, to.row_step, panel, width, turned);
    }
}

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
    if (args->is_softmax && !args->is_logarithm && columns <= LONGEST_SHORT_ROW &&
        args->extent.rows >= args->kernels->lanes)
        softmax_short_rows(args->kernels, to, from, extent);
    else if (args->is_softmax)
        args->kernels->softmax(args->is_logarithm, to, from, extent);
    else
        args->kernels->normalize(&how, to, from, extent);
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
    const View output = new_in_order(planner, OVR_F32, &input.shape, &order);
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    args.gamma = planner_use(planner, &weights[0]);
    args.beta = planner_use(planner, &weights[1]);
    if (input.buffer != weights[0].buffer && input.buffer != weights[1].buffer)
        planner_allow_overwrite(planner, &output, &input);
    args.extent = (Extent){split.outer, split.extent};
    const int64_t cost = split.outer * (split.extent + args.kernels->lanes);
    args.task_count = clamp_i64(cost / ROWS_TASK_ELEMENTS, 1, split.outer);
    const Step step = {.run = run_rows,
                       .task_count = args.task_count,
                       .kernel = args.is_softmax ? "softmax" : "normalize"};
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &node->outputs[0], &output);
}

bool lower_softmax(Planner *planner, const OpCall *call) {
    const int64_t axis = ((const SoftmaxAttrs *)call->attrs)->axis;
    const int rank = call->in[0].shape.rank;
    if (rank == 0)
        return false;
    lower_rows(planner, call->node, 1U << axis_from_start(axis, rank), 0,
               (RowsArgs){.is_softmax = true, .is_logarithm = node_is(call->node, "LogSoftmax")});
    return true;
}

bool lower_layer_norm(Planner *planner, const OpCall *call) {
    const Normalization how = {node_is(call->node, "LayerNorm"),
                               (float)((const NormAttrs *)call->attrs)->epsilon};
    lower_rows(planner, call->node, 1U << (call->in[0].shape.rank - 1), call->in_count - 1,
               (RowsArgs){.how = how});
    return true;
}

bool lower_mvn(Planner *planner, const OpCall *call) {
    const MvnAttrs *attrs = call->attrs;
    unsigned axes;
    if (!attrs->normalize_variance || !op_has_values(call, INPUT(1)) ||
        !planner_check(planner, mvn_axes(call, &axes)))
        return false;
    Normalization how = {.centres = true};
    *(attrs->epsilon_inside_sqrt ? &how.epsilon : &how.epsilon_outside) = (float)attrs->epsilon;
    lower_rows(planner, call->node, axes, 0, (RowsArgs){.how = how});
    return true;
}

typedef struct {
    AxisSplit split; // items, pixels, channels
    int64_t chunks, groups;
    double epsilon;
    Ref chunk_means, chunk_scatters, gamma;
    Ref means, scales; // [items, channels]
} GroupArgs;

// The scatter of a whole is that of its parts, plus that of their means.
static void finish_group(const GroupArgs *args, const StepContext *context, int64_t item,
                         Span channels) {
    const int64_t width = args->split.inner;
    const float *means =
        (const float *)step_address(context, args->chunk_means) + item * args->chunks * width;
    const float *scatters =
        (const float *)step_address(context, args->chunk_scatters) + item * args->chunks * width;
    const double origin =
        means[channels.begin]; // near enough to the mean to keep the squares exact
    double sum = 0;
    double squares = 0;
    for (int64_t chunk = 0; chunk < args->chunks; chunk++) {
        const Span rows = even_part(args->split.extent, args->chunks, chunk);
        for (int64_t c = chunk * width + channels.begin; c < chunk * width + channels.end; c++) {
            const double weighted = (means[c] - origin) * (double)(rows.end - rows.begin);
            sum += weighted;
            squares += scatters[c] + weighted * (means[c] - origin);
        }
    }
    const double count = (double)(args->split.extent * (channels.end - channels.begin));
    const double deviation = sqrt((squares - sum * sum / count) / count + args->epsilon);
    const float *gamma = step_address(context, args->gamma);
    for (int64_t c = channels.begin; c < channels.end; c++) {
        ((float *)step_address(context, args->means))[item * width + c] =
            (float)(origin + sum / count);
        ((float *)step_address(context, args->scales))[item * width + c] =
            (float)(gamma[c] / deviation);
    }
}

static void run_groups(const void *step_args, const StepContext *context, int64_t item) {
    const GroupArgs *args = step_args;
    for (int64_t group = 0; group < args->groups; group++)
        finish_group(args, context, item, even_part(args->split.inner, args->groups, group));
}

// Statistics by channel first, which suits channels-last, then an elementwise chain.
bool lower_group_norm(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const GroupNormAttrs *attrs = call->attrs;
    const Shape *shape = &call->in[0].shape;
    const AxisOrder order = order_channels_last(shape->rank);
    const AxisOrder vector = order_plain(1);
    const View input = input_in_order(planner, node->inputs[0], &order);
    const View gamma = input_in_order(planner, node->inputs[1], &vector);
    const View beta = input_floats(planner, node->inputs[2]);
    const AxisSplit split = {shape->dims[AXIS_BATCH], shape_product(shape, AXIS_DEPTH, shape->rank),
                             shape->dims[AXIS_CHANNEL]};
    View chunk_means;
    View chunk_scatters;
    emit_chunk_moments(planner, &input, split, &chunk_means, &chunk_scatters);

    Shape by_channel = *shape;
    for (int axis = AXIS_DEPTH; axis < shape->rank; axis++)
        by_channel.dims[axis] = 1;
    const View means = planner_new_dense(planner, OVR_F32, &by_channel);
    const View scales = planner_new_dense(planner, OVR_F32, &by_channel);
    const GroupArgs args = {split,
                            reduce_chunk_count(split),
                            attrs->groups,
                            attrs->epsilon,
                            planner_use(planner, &chunk_means),
                            planner_use(planner, &chunk_scatters),
                            planner_use(planner, &gamma),
                            planner_use(planner, &means),
                            planner_use(planner, &scales)};
    planner_add_step(
        planner, (Step){.run = run_groups, .task_count = split.outer, .kernel = "group statistics"},
        &args, sizeof args);

    const View shifts = along_axis(&beta, AXIS_CHANNEL, shape->rank);
    Chain chain = chain_start(planner, node, &input);
    chain_add(&chain, BINARY_SUBTRACT, &means);
    chain_scale_shift(&chain, &scales, &shifts);
    chain_finish(planner, &chain);
    return true;
}
