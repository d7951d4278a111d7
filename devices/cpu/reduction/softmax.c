// Softmax and LogSoftmax.
#include "devices/cpu/layout/loops.h"
#include "devices/cpu/reduction/reduce.h"
#include "ops/normalization.h"

enum { TASK_ELEMENTS = 6 << 10, LONGEST_SHORT_ROW = 32, LONGEST_COLUMN = 256 };

typedef struct {
    const Kernels *kernels;
    bool is_logarithm;
    AxisSplit split;
    Ref input, output;
    int64_t strips, task_count;
} SoftmaxArgs;

// Short rows, such as a detector's class scores, go through as columns.
static void turn_short_rows(const SoftmaxArgs *args, Target to, Source from, Extent extent) {
    const Kernels *kernels = args->kernels;
    _Alignas(CACHE_LINE) float panel[LONGEST_SHORT_ROW * WIDEST_PANEL];
    for (int64_t row = 0; row < extent.rows; row += WIDEST_PANEL) {
        const Extent part = {min_i64(WIDEST_PANEL, extent.rows - row), extent.columns};
        const Extent turned = {part.columns, part.rows};
        kernels->transpose(panel, WIDEST_PANEL, from.data + row * from.row_step, from.row_step,
                           part);
        kernels->softmax_down(args->is_logarithm, (Target){panel, WIDEST_PANEL},
                              (Source){panel, WIDEST_PANEL}, turned);
        kernels->transpose(to.data + row * to.row_step, to.row_step, panel, WIDEST_PANEL, turned);
    }
}

static void run_rows(const void *step_args, const StepContext *context, int64_t task) {
    const SoftmaxArgs *args = step_args;
    const int64_t columns = args->split.extent;
    const Span rows = even_part(args->split.outer, args->task_count, task);
    const Extent extent = {rows.end - rows.begin, columns};
    const Target to = {(float *)step_address(context, args->output) + rows.begin * columns,
                       columns};
    const Source from = {(const float *)step_address(context, args->input) + rows.begin * columns,
                         columns};
    if (columns <= LONGEST_SHORT_ROW && args->split.outer >= args->kernels->lanes)
        turn_short_rows(args, to, from, extent);
    else
        args->kernels->softmax(args->is_logarithm, to, from, extent);
}

static void run_columns(const void *step_args, const StepContext *context, int64_t task) {
    const SoftmaxArgs *args = step_args;
    const AxisSplit *split = &args->split;
    const Span strips = even_part(split->outer * args->strips, args->task_count, task);
    for (int64_t strip = strips.begin; strip < strips.end; strip++) {
        const int64_t column = strip % args->strips * STRIP_COLUMNS;
        const int64_t start = strip / args->strips * split->extent * split->inner + column;
        args->kernels->softmax_down(
            args->is_logarithm,
            (Target){(float *)step_address(context, args->output) + start, split->inner},
            (Source){(const float *)step_address(context, args->input) + start, split->inner},
            (Extent){split->extent, min_i64(STRIP_COLUMNS, split->inner - column)});
    }
}

static bool lower_softmax(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const int rank = call->in[0].shape.rank;
    if (rank == 0)
        return false;
    const int axis = axis_from_start(((const SoftmaxAttrs *)call->attrs)->axis, rank);
    SoftmaxArgs args = {cpu_of(planner)->kernels, node_is(node, "LogSoftmax")};
    View input = planner_view(planner, node->inputs[0]);
    AxisOrder order = order_of(&input);
    const bool as_rows = input.shape.dims[axis] > LONGEST_COLUMN ||
                         order_strides(&order, &input.shape).step[axis] < args.kernels->lanes;
    args.split = input_around(planner, node->inputs[0], 1U << axis, as_rows, &input, &order);
    const View output = new_in_order(planner, OVR_F32, &input.shape, &order);
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    planner_allow_overwrite(planner, &output, &input);
    args.strips = ceil_div(args.split.inner, STRIP_COLUMNS);
    const int64_t cost = shape_count(&input.shape) + args.split.outer * args.kernels->lanes;
    args.task_count =
        tasks_over(planner, &input, cost / TASK_ELEMENTS, args.split.outer * args.strips);
    const Step step = {.run = args.split.inner == 1 ? run_rows : run_columns,
                       .task_count = args.task_count,
                       .kernel = "softmax"};
    planner_add_step(planner, step, &args, sizeof args);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering softmax_lowerings[] = {
    {"Softmax", F32_ONLY, lower_softmax},
    {"LogSoftmax", F32_ONLY, lower_softmax},
    {0},
};
