// A TopK of one, which is how files spell ArgMax. Each lane takes one position on the other axes.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/sorting.h"

enum { TASK_ELEMENTS = 16 << 10, STRIP_COLUMNS = 256 };

typedef struct {
    const Kernels *kernels;
    bool is_largest;
    AxisSplit split;
    int64_t strips, task_count;
    Ref input, values, indices;
} BestArgs;

static void run_best(const void *step_args, const StepContext *context, int64_t task) {
    const BestArgs *args = step_args;
    const AxisSplit *split = &args->split;
    const Span span = even_part(split->outer * args->strips, args->task_count, task);
    for (int64_t index = span.begin; index < span.end; index++) {
        const int64_t item = index / args->strips, column = index % args->strips * STRIP_COLUMNS;
        const int64_t to = item * split->inner + column;
        const float *input = step_address(context, args->input);
        args->kernels->best(
            args->is_largest, (float *)step_address(context, args->values) + to,
            (int32_t *)step_address(context, args->indices) + to,
            (Source){input + item * split->extent * split->inner + column, split->inner},
            (Extent){split->extent, min_i64(STRIP_COLUMNS, split->inner - column)});
    }
}

static bool lower_top_one(Planner *planner, const OpCall *call) {
    const TopKAttrs *attrs = call->attrs;
    const Node *node = call->node;
    const Shape *kept = &call->out[0].shape;
    const int axis = axis_from_start(attrs->axis, kept->rank);
    BestArgs args = {cpu_of(planner)->kernels, attrs->largest};
    const int64_t extent = call->in[0].shape.dims[axis], positions = shape_count(kept);
    if (kept->dims[axis] != 1 || positions < args.kernels->lanes || extent > INT32_MAX)
        return false;
    View input = planner_view(planner, node->inputs[0]);
    AxisOrder order = order_of(&input);
    if (order_strides(&order, &input.shape).step[axis] < args.kernels->lanes)
        order = order_with_innermost(order, ~(1U << axis));
    input = input_in_order(planner, node->inputs[0], &order);
    const int64_t inner = order_strides(&order, &input.shape).step[axis];
    const View values = new_in_order(planner, OVR_F32, kept, &order);
    View indices = new_in_order(planner, OVR_I32, kept, &order);
    args.split = (AxisSplit){positions / inner, extent, inner};
    args.strips = ceil_div(inner, STRIP_COLUMNS);
    args.task_count =
        clamp_i64(positions * extent / TASK_ELEMENTS, 1, args.split.outer * args.strips);
    args.input = planner_use(planner, &input);
    args.values = planner_use(planner, &values);
    args.indices = planner_use(planner, &indices);
    planner_add_step(planner,
                     (Step){.run = run_best, .task_count = args.task_count, .kernel = "best"},
                     &args, sizeof args);
    if (attrs->index_type != OVR_I32)
        indices = copy_in_order(planner, &indices, attrs->index_type, &order);
    planner_place(planner, &node->outputs[0], &values);
    planner_place(planner, &node->outputs[1], &indices);
    return true;
}

const Lowering top_one_lowerings[] = {
    {"TopK", F32_ONLY, lower_top_one},
    {0},
};
