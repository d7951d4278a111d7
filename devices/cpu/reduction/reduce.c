#include "devices/cpu/reduction/reduce.h"

#include "devices/cpu/elementwise/chain.h"
#include "ops/reduce.h"
#include "transforms/support.h"

enum { CHUNK_ELEMENTS = 16 << 10, FEWEST_CHUNK_ROWS = 64 };
enum { MOST_CHUNK_ROWS = 256 }; // a column has one f32 sum, which drifts if it runs on for long

Shape shape_reduced(const Shape *shape, unsigned mask) {
    Shape kept = *shape;
    for (int axis = 0; axis < kept.rank; axis++)
        kept.dims[axis] = mask >> axis & 1 ? 1 : kept.dims[axis];
    return kept;
}

AxisSplit split_around(const Shape *shape, const AxisOrder *order, unsigned mask, bool *is_apart) {
    AxisSplit split = {1, 1, 1};
    *is_apart = false;
    for (int i = 0; i < order->rank; i++) {
        const int64_t extent = shape->dims[order->axes[i]];
        const bool is_masked = mask >> order->axes[i] & 1;
        *is_apart |= is_masked && extent > 1 && split.inner > 1;
        *(is_masked ? &split.extent : split.extent > 1 ? &split.inner : &split.outer) *= extent;
    }
    return split;
}

AxisSplit arrange_around(const Shape *shape, unsigned mask, bool as_rows, AxisOrder *order) {
    bool is_apart;
    const AxisSplit split = split_around(shape, order, mask, &is_apart);
    if (!is_apart && !as_rows)
        return split;
    *order = order_with_innermost(*order, mask);
    return (AxisSplit){split.outer * split.inner, split.extent, 1};
}

AxisSplit input_around(Planner *planner, const Value *value, unsigned mask, bool as_rows,
                       View *view, AxisOrder *order) {
    enum { SHORT_ROW = 4, MANY_ROWS = 256 }; // would leave vectors nearly empty
    *view = planner_view(planner, value);
    *order = order_of(view);
    AxisSplit split = arrange_around(&view->shape, mask, as_rows, order);
    if (!as_rows && split.inner == 1 && split.extent <= SHORT_ROW && split.outer >= MANY_ROWS) {
        *order = order_with_innermost(*order, ~mask);
        split = (AxisSplit){1, split.extent, split.outer};
    }
    *view = input_in_order(planner, value, order);
    return split;
}

int64_t reduce_chunk_count(AxisSplit split) {
    const int64_t rows = clamp_i64(CHUNK_ELEMENTS / min_i64(split.inner, STRIP_COLUMNS),
                                   FEWEST_CHUNK_ROWS, MOST_CHUNK_ROWS);
    const int64_t chunks = split.extent / rows;
    return split.extent < FEWEST_CHUNK_ROWS ? 1 : round_up(max_i64(chunks, 1), 2);
}

typedef struct {
    const Kernels *kernels;
    Reduction how;
    AxisSplit split;
    float scale;
    Ref input, output;
    Ref square_sums; // if given, each chunk gives its mean and its squared distances from that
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
    const PoolBlock block = {.kind = args->how.kind,
                             .pixels = 1,
                             .channels = extent.columns,
                             .input = (const float *)step_address(context, args->input) + from,
                             .taps = {1, 1, extent.rows},
                             .tap_steps = {0, 0, split->inner},
                             .scale =
                                 args->square_sums.buffer ? 1 / (float)extent.rows : args->scale,
                             .output = (float *)step_address(context, args->output) + to};
    const Source strip = {block.input, split->inner};
    if (args->how.is_length)
        args->kernels->length(&args->how.length, false, block.output, strip, extent);
    else if (args->how.is_product)
        args->kernels->multiply_out(false, block.output, strip, extent);
    else
        args->kernels->pool(&block);
    if (args->square_sums.buffer)
        args->kernels->squared_distances((float *)step_address(context, args->square_sums) + to,
                                         block.output, strip, extent);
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
    const Source from = {(const float *)step_address(context, args->input) + rows.begin * extent,
                         extent};
    float *to = (float *)step_address(context, args->output) + rows.begin;
    const Extent block = {rows.end - rows.begin, extent};
    if (args->how.is_length)
        args->kernels->length(&args->how.length, true, to, from, block);
    else if (args->how.is_product)
        args->kernels->multiply_out(true, to, from, block);
    else
        args->kernels->reduce_rows(args->how.kind, to, from, block, args->scale);
}

static void emit(Planner *planner, ReduceArgs args, const View *input, const View *output) {
    const int64_t elements = args.split.outer * args.split.extent * args.split.inner;
    const bool by_rows = args.split.inner == 1 && args.chunks == 1 && !args.square_sums.buffer;
    args.kernels = cpu_of(planner)->kernels;
    args.input = planner_use(planner, input);
    args.output = planner_use(planner, output);
    args.strips = ceil_div(args.split.inner, STRIP_COLUMNS);
    args.task_count = tasks_over(planner, input, elements / CHUNK_ELEMENTS,
                                 args.split.outer * args.chunks * args.strips);
    const Step step = {.run = by_rows ? run_rows : run_columns,
                       .task_count = args.task_count,
                       .kernel = "reduce",
                       .flops = (double)elements};
    planner_add_step(planner, step, &args, sizeof args);
}

void emit_chunk_moments(Planner *planner, const View *input, AxisSplit split, View *means,
                        View *square_sums) {
    const int64_t chunks = reduce_chunk_count(split);
    *means = planner_new_dense(planner, OVR_F32, &SHAPE(split.outer, chunks, split.inner));
    *square_sums = planner_new_dense(planner, OVR_F32, &means->shape);
    emit(planner,
         (ReduceArgs){
             .split = split, .chunks = chunks, .square_sums = planner_use(planner, square_sums)},
         input, means);
}

View reduce_value(Planner *planner, const Value *value, unsigned mask, Reduction how) {
    View input;
    AxisOrder order;
    const AxisSplit split = input_around(planner, value, mask, false, &input, &order);
    if (how.takes_magnitudes) {
        Chain chain = chain_over(&input);
        chain_activate(&chain, (Activation){ACTIVATION_ABS});
        input = chain_emit(planner, &chain);
    }
    const Shape kept = shape_reduced(&input.shape, mask);
    ReduceArgs args = {.how = how, .split = split, .scale = 1};
    const bool is_in_double = how.is_length || how.is_product; // which f32 chunks would spoil
    args.chunks = split.inner > 1 && !is_in_double ? reduce_chunk_count(split) : 1;
    while (args.chunks > 1) {
        const View partial =
            planner_new_dense(planner, OVR_F32, &SHAPE(split.outer, args.chunks, split.inner));
        emit(planner, args, &input, &partial);
        input = partial;
        args.split.extent = args.chunks;
        args.chunks = reduce_chunk_count(args.split);
    }
    args.scale = how.averages ? 1 / (float)split.extent : 1;
    const View output = new_in_order(planner, OVR_F32, &kept, &order);
    emit(planner, args, &input, &output);
    return output;
}

static ReduceKind kind_of(const Node *node) {
    if (node_is_any(node, "ReduceMax ReduceLogicalOr"))
        return REDUCE_MAXIMUM;
    return node_is_any(node, "ReduceMin ReduceLogicalAnd") ? REDUCE_MINIMUM : REDUCE_SUM;
}

static bool lower_reduce(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    unsigned mask;
    if (tensor_count(&call->in[0]) == 0 || !planner_check(planner, reduce_axes(call, &mask)))
        return false;
    const Reduction how = {kind_of(node), .averages = node_is(node, "ReduceMean"),
                           .takes_magnitudes = node_is(node, "ReduceL1"),
                           .is_length = node_is(node, "ReduceL2"),
                           .is_product = node_is(node, "ReduceProd")};
    View output = reduce_value(planner, node->inputs[0], mask, how);
    if (call->out[0].type != OVR_F32) {
        const AxisOrder order = order_of(&output);
        output = copy_in_order(planner, &output, call->out[0].type, &order);
    }
    view_reshape(&output, &call->out[0].shape, &output);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering reduce_lowerings[] = {
    {"ReduceMean", F32_ONLY, lower_reduce},       {"ReduceSum", F32_ONLY, lower_reduce},
    {"ReduceMax", F32_ONLY, lower_reduce},        {"ReduceMin", F32_ONLY, lower_reduce},
    {"ReduceL1", F32_ONLY, lower_reduce},         {"ReduceL2", F32_ONLY, lower_reduce},
    {"ReduceProd", F32_ONLY, lower_reduce},       {"ReduceLogicalOr", ANY_TYPE, lower_reduce},
    {"ReduceLogicalAnd", ANY_TYPE, lower_reduce}, {0},
};
