// RotaryEmbedding, in whatever order its rows lie.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

enum { X, COSINES, SINES, RESULT, OPERANDS };
enum { ROTARY_TASK_ELEMENTS = 8 << 10 };

typedef struct {
    const Kernels *kernels;
    Ref operands[OPERANDS];
    Loops rows;
    int64_t width, task_count;
} RotaryArgs;

static void run_rotary(const void *step_args, const StepContext *context, int64_t task) {
    const RotaryArgs *args = step_args;
    const int inner = args->rows.shape.rank - 1;
    const int64_t length = args->rows.shape.dims[inner];
    const Span rows = even_part(shape_count(&args->rows.shape), args->task_count, task);
    for (int64_t row = rows.begin, count; row < rows.end; row += count) {
        count = min_i64(rows.end - row, length - row % length);
        int64_t offsets[MOST_OPERANDS];
        Source at[OPERANDS];
        loops_offsets(&args->rows, row, offsets);
        for (int i = 0; i < OPERANDS; i++)
            at[i] = (Source){(const float *)step_address(context, args->operands[i]) + offsets[i],
                             args->rows.operands[i].step[inner], false};
        args->kernels->rotate((Target){(float *)at[RESULT].data, at[RESULT].row_step}, at[X],
                              at[COSINES], at[SINES], (Extent){count, args->width});
    }
}

static bool lower_rotary(Planner *planner, const OpCall *call) {
    const Node *node = call->node;
    const Shape *shape = &call->out[0].shape;
    const int last = shape->rank - 1;
    View views[OPERANDS];
    for (int i = X; i < RESULT; i++) {
        const View view = input_contiguous(planner, node->inputs[i], call->in[i].shape.rank - 1);
        views[i] = view_broadcast(&view, shape);
    }
    const AxisOrder order = order_with_innermost(order_of(&views[X]), 1U << last);
    views[RESULT] = output_in_order(planner, &node->outputs[0], &order);
    Shape rows = *shape;
    rows.dims[last] = 1;
    RotaryArgs args = {.kernels = cpu_of(planner)->kernels,
                       .rows = loops_over_views(views, OPERANDS, &rows, &order),
                       .width = shape->dims[last]};
    for (int i = 0; i < OPERANDS; i++)
        args.operands[i] = planner_use(planner, &views[i]);
    args.task_count = tasks_over(planner, &views[X], shape_count(shape) / ROTARY_TASK_ELEMENTS,
                                 shape_count(&rows));
    planner_add_step(planner,
                     (Step){.run = run_rotary, .task_count = args.task_count, .kernel = "rotary"},
                     &args, sizeof args);
    planner_place(planner, &node->outputs[0], &views[RESULT]);
    return true;
}

const Lowering rotary_lowerings[] = {
    {"RotaryEmbedding", F32_ONLY, lower_rotary},
    {0},
};
