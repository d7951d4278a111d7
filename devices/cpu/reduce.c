#include "devices/cpu/reduce.h"

#include "devices/cpu/loops.h"
#include "ops/reduce.h"

enum { CHUNK_ELEMENTS = 16 << 10, FEWEST_CHUNK_ROWS = 64, STRIP_COLUMNS = 256 };
enum { MOST_CHUNK_ROWS = 256 }; // a column has one f32 sum, which drifts if it runs on for long

AxisSplit input_around(Planner *planner, const Value *value, unsigned mask, bool as_rows,
                       View *view, AxisOrder *order) {
    *view = planner_view(planner, value);
    *order = order_of(view);
    const Shape *shape = &view->shape;
    AxisSplit split = {1, 1, 1};
    bool is_apart = false;
    for (int i = 0; i < order->rank; i++) {
        const int64_t extent = shape->dims[order->axes[i]];
        const bool is_masked = mask >> order->axes[i] & 1;
        is_apart |= is_masked && extent > 1 && split.inner > 1;
        *(is_masked ? &split.extent : split.extent > 1 ? &split.inner : &split.outer) *= extent;
    }
    if (is_apart || as_rows) {
        *order = order_with_innermost(*order, mask);
        split = (AxisSplit){split.outer * split.inner, split.extent, 1};
    }
    *view = input_in_order(planner, value, order);
    return split;
}

int64_t reduce_chunk_count(AxisSplit split) {
    const int64_t rows = clamp_i64(CHUNK_ELEMENTS / min_i64(split.inner, STRIP_COLUMNS),
                                   FEWEST_CHUNK_ROWS, MOST_CHUNK_ROWS);
    return max_i64(split.extent / rows, 1);
}

typedef struct {
    const Kernels *kernels;
    ReduceKind kind;
    AxisSplit split;
    float scale;
    Ref input, output;
    Ref scatters; // if given, each chunk gives its mean and its scatter
    int64_t chunks, strips;
    int64_t task_count;
} ReduceArgs;

static void reduce_strip(const ReduceArgs *args, const StepContext *context, int64_t index) {
    const AxisSplit *split = &args->split;
    const int64_t column = index % args->strips * STRIP_COLUMNS;
    const int64_t chunk = index / args->strips;
    const Span rows = even_part(split->extent, args->chunks, chunk % args->chunks);
    const Extent extent = {rows.end - rows.begin, min_i64(STRIP_COLUMNS, split->inner - column)};
    const int64_t from =
        (chunk / args->chunks * split->extent + rows.begin) * split->inner + column;
    const int64_t to = chunk * split->inner + column;
    const PoolBlock block = {.kind = args->kind,
                             .pixels = 1,
                             .channels = extent.columns,
                             .input = (const float *)step_address(context, args->input) + from,
                             .taps = {1, 1, extent.rows},
                             .tap_steps = {0, 0, split->inner},
                             .scale = args->scatters.buffer ? 1 / (float)extent.rows : args->scale,
                             .output = (float *)step_address(context, args->output) + to};
    args->kernels->pool(&block);
    if (args->scatters.buffer)
        args->kernels->scatter((float *)step_address(context, args->scatters) + to, block.output,
                               (Source){block.input, split->inner, false}, extent);
}

static void run_columns(const void *step_args, const StepContext *context, int64_t task) {
    const ReduceArgs *args = step_args;
    const Span span =
        even_part(args->split.outer * args->chunks * args->strips, args->task_count, task);
    for (int64_t index = span.begin; index < span.end; index++)
        reduce_strip(args, context, index);
}

static void run_rows(const void *step_args, const StepContext *context, int64_t task) {
    const ReduceArgs *args = step_args;
    const int64_t extent = args->split.extent;
    const Span rows = even_part(args->split.outer, args->task_count, task);
    const float *input = step_address(context, args->input);
    args->kernels->reduce_rows(args->kind,
                               (float *)step_address(context, args->output) + rows.begin,
                               (Source){input + rows.begin * extent, extent, false},
                               (Extent){rows.end - rows.begin, extent}, args->scale);
}

static void emit(Planner *planner, ReduceArgs args, const View *input, const View *output) {
    const int64_t elements = args.split.outer * args.split.extent * args.split.inner;
    const bool by_rows = args.split.inner == 1 && args.chunks == 1 && !args.scatters.buffer;
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, input);
    args.output = planner_use(planner, output);
    args.strips = ceil_div(args.split.inner, STRIP_COLUMNS);
    args.task_count =
        clamp_i64(elements / CHUNK_ELEMENTS, 1, args.split.outer * args.chunks * args.strips);
    const Step step = {.run = by_rows ? run_rows : run_columns,
                       .task_count = args.task_count,
                       .kernel = "reduce",
                       .flops = (double)elements};
    planner_add_step(planner, step, &args, sizeof args);
}

void emit_chunk_moments(Planner *planner, const View *input, AxisSplit split, View *means,
                        View *scatters) {
    const int64_t chunks = reduce_chunk_count(split);
    *means = planner_new_dense(planner, OVR_F32, &SHAPE(split.outer, chunks, split.inner));
    *scatters = planner_new_dense(planner, OVR_F32, &means->shape);
    emit(planner,
         (ReduceArgs){.split = split, .chunks = chunks, .scatters = planner_use(planner, scatters)},
         input, means);
}

static bool find_axes(Planner *planner, const OpCall *call, unsigned *mask) {
    if (!node_is(call->node, "AdaptiveAvgPool"))
        return planner_check(planner, reduce_axes(call, mask));
    const Shape *shape = &call->out[0].shape;
    *mask = (1U << shape->rank) - (1U << AXIS_DEPTH);
    return shape_product(shape, AXIS_DEPTH, shape->rank) == 1;
}

bool lower_reduce(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    unsigned mask;
    if (!find_axes(planner, call, &mask))
        return false;
    View input;
    AxisOrder order;
    ReduceArgs args = {.kind = lowering_of(planner, node)->kind,
                       .split = input_around(planner, node->inputs[0], mask, false, &input, &order),
                       .scale = 1};
    const bool averages = args.kind == REDUCE_SUM && !node_is(node, "ReduceSum");
    const float scale = averages ? 1 / (float)args.split.extent : 1;
    Shape kept = input.shape;
    for (int axis = 0; axis < kept.rank; axis++)
        kept.dims[axis] = mask >> axis & 1 ? 1 : kept.dims[axis];

    args.chunks = args.split.inner > 1 ? reduce_chunk_count(args.split) : 1;
    while (args.chunks > 1) {
        const View partial = planner_new_dense(
            planner, OVR_F32, &SHAPE(args.split.outer, args.chunks, args.split.inner));
        emit(planner, args, &input, &partial);
        input = partial;
        args.split.extent = args.chunks;
        args.chunks = reduce_chunk_count(args.split);
    }
    args.scale = scale;
    View output = new_in_order(planner, OVR_F32, &kept, &order);
    emit(planner, args, &input, &output);
    view_reshape(&output, &call->out[0].shape, &output);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}
