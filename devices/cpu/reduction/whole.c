// Sums and extremes of integers, such as the areas of masks. Bytes are widened for it.
#include "devices/cpu/layout/loops.h"
#include "devices/cpu/reduction/reduce.h"
#include "ops/reduce.h"

enum { TASK_ELEMENTS = 16 << 10 };

typedef struct {
    const Kernels *kernels;
    BinaryKind kind;
    NumberType type;
    AxisSplit split;
    Ref input, output;
    int64_t strips, task_count;
} WholeArgs;

static void run_whole(const void *step_args, const StepContext *context, int64_t task) {
    const WholeArgs *args = step_args;
    const AxisSplit *split = &args->split;
    const Span strips = even_part(split->outer * args->strips, args->task_count, task);
    const int words = args->type == NUMBER_I64 ? 2 : 1;
    for (int64_t strip = strips.begin; strip < strips.end; strip++) {
        const int64_t item = strip / args->strips, column = strip % args->strips * STRIP_COLUMNS;
        const Target to = {(float *)step_address(context, args->output) +
                           words * (item * split->inner + column)};
        const float *from = (const float *)step_address(context, args->input) +
                            words * (item * split->extent * split->inner + column);
        const int64_t columns = min_i64(STRIP_COLUMNS, split->inner - column);
        if (split->inner == 1) {
            args->kernels->whole_reduce(args->kind, args->type, to.data, from, split->extent);
            continue;
        }
        // With a step of zero, every row is combined into the same one.
        args->kernels->copy(to, (Source){from}, (Extent){1, words * columns});
        if (split->extent > 1)
            args->kernels->whole_binary(args->kind, args->type, to, (Source){to.data},
                                        (Source){from + words * split->inner, split->inner},
                                        (Extent){split->extent - 1, columns});
    }
}

static bool lower_whole_reduce(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const ElementType given = call->out[0].type;
    const ElementType type = given == OVR_I8 || given == OVR_U8 ? OVR_I32 : given;
    WholeArgs args = {cpu_of(planner)->kernels, node_is(node, "ReduceSum")   ? BINARY_ADD
                                                : node_is(node, "ReduceMax") ? BINARY_MAXIMUM
                                                                             : BINARY_MINIMUM};
    unsigned mask;
    if ((type != OVR_I32 && type != OVR_I64) || tensor_count(&call->in[0]) == 0 ||
        !planner_check(planner, reduce_axes(call, &mask)))
        return false;
    View input = planner_view(planner, node->inputs[0]);
    AxisOrder order = order_of(&input);
    args.split = arrange_around(&input.shape, mask, false, &order);
    const Strides strides = order_strides(&order, &input.shape);
    input = planner_view_as(planner, node->inputs[0], type, &strides);
    const Shape kept = shape_reduced(&input.shape, mask);
    View output = new_in_order(planner, type, &kept, &order);
    args.type = number_type(type);
    args.input = planner_use(planner, &input);
    args.output = planner_use(planner, &output);
    args.strips = ceil_div(args.split.inner, STRIP_COLUMNS);
    args.task_count = tasks_over(planner, &input, shape_count(&input.shape) / TASK_ELEMENTS,
                                 args.split.outer * args.strips);
    planner_add_step(
        planner,
        (Step){.run = run_whole, .task_count = args.task_count, .kernel = "integer reduce"}, &args,
        sizeof args);
    if (type != given)
        output = copy_in_order(planner, &output, given, &order);
    view_reshape(&output, &call->out[0].shape, &output);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering whole_lowerings[] = {
    {"ReduceSum", ANY_TYPE, lower_whole_reduce},
    {"ReduceMax", ANY_TYPE, lower_whole_reduce},
    {"ReduceMin", ANY_TYPE, lower_whole_reduce},
    {0},
};
