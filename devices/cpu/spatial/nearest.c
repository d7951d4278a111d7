// Interpolate to the nearest item, where that picks single elements: for integers, and for floats
// whose resized axis lies innermost.
#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/indexing.h"
#include "ops/resize.h"

enum { TASK_ELEMENTS = 16 << 10 };

typedef struct {
    ElementType type;
    Ref input, output;
    const int64_t *starts, *picks; // of each line in the input, and of each item from there
    int64_t lines, length, task_count;
} NearestArgs;

static void run_nearest(const void *step_args, const StepContext *context, int64_t task) {
    const NearestArgs *args = step_args;
    const Span lines = even_part(args->lines, args->task_count, task);
    char *input = step_address(context, args->input);
    Tensor output = {.type = args->type, .data = step_address(context, args->output)};
    for (int64_t line = lines.begin; line < lines.end; line++) {
        const Tensor from = {args->type,
                             .data = input + type_bytes(args->type, args->starts[line])};
        if (line > lines.begin && args->starts[line] == args->starts[line - 1])
            tensor_copy(&output, line * args->length, &output, (line - 1) * args->length,
                        args->length);
        else
            tensor_pick(&output, line * args->length, &from, args->picks, args->length, 1);
    }
}

static const ResizeFilter *filter_along(const Resize *resize, int axis) {
    for (int i = 0; i < resize->filter_count; i++)
        if (resize->filters[i].axis == axis)
            return &resize->filters[i];
    return NULL;
}

// Where the outputs come from, for some of the order's axes, along which there are `count`.
static const int64_t *list_sources(Planner *planner, const Resize *resize, const View *input,
                                   const AxisOrder *order, Span axes, int64_t count) {
    int64_t *offsets = planner_alloc(planner, count, sizeof *offsets);
    for (int64_t i = axes.end - 1, listed = 1; offsets && i >= axes.begin; i--) {
        const int axis = order->axes[i];
        const ResizeFilter *filter = filter_along(resize, axis);
        const int64_t extent = filter ? filter->output : input->shape.dims[axis];
        for (int64_t item = extent - 1; item >= 0; item--) {
            const int64_t start =
                (filter ? filter->sources[item] : item) * input->strides.step[axis];
            for (int64_t j = 0; j < listed; j++)
                offsets[item * listed + j] = start + offsets[j];
        }
        listed *= extent;
    }
    return offsets;
}

static bool reads_padding(const Resize *resize) {
    for (int i = 0; i < resize->filter_count; i++)
        for (int64_t item = 0; item < resize->filters[i].output; item++)
            if (resize->filters[i].weights[item] == 0)
                return true;
    return false;
}

static bool lower_nearest(Planner *planner, const OpCall *call) {
    enum { SHORT_RUN = 4 };
    const Node *node = call->node;
    const Tensor *result = &call->out[0];
    Resize resize;
    if (((const ResizeAttrs *)call->attrs)->mode != RESIZE_NEAREST ||
        tensor_count(&call->in[0]) == 0 ||
        !planner_check(planner, resize_describe(call, planner->scratch, &resize)) ||
        resize.filter_count == 0 || reads_padding(&resize))
        return false;
    View input = planner_view(planner, node->inputs[0]);
    const AxisOrder order = order_of(&input);
    int inner = order.rank - 1; // the innermost that is resized
    int64_t run = 1;
    for (; !filter_along(&resize, order.axes[inner]); inner--)
        run *= input.shape.dims[order.axes[inner]];
    if (result->type == OVR_F32 && run > SHORT_RUN)
        return false;
    const Strides strides = order_strides(&order, &input.shape); // as no pick may be negative
    input = planner_view_as(planner, node->inputs[0], result->type, &strides);
    const View output = new_in_order(planner, result->type, &result->shape, &order);
    NearestArgs args = {result->type, planner_use(planner, &input), planner_use(planner, &output),
                        .length = run * result->shape.dims[order.axes[inner]]};
    args.lines = tensor_count(result) / args.length;
    args.starts = list_sources(planner, &resize, &input, &order, (Span){0, inner}, args.lines);
    args.picks =
        list_sources(planner, &resize, &input, &order, (Span){inner, order.rank}, args.length);
    args.task_count = tasks_over(planner, &input, tensor_count(result) / TASK_ELEMENTS, args.lines);
    planner_add_step(planner,
                     (Step){.run = run_nearest, .task_count = args.task_count, .kernel = "nearest"},
                     &args, sizeof args);
    planner_place(planner, &node->outputs[0], &output);
    return true;
}

const Lowering nearest_lowerings[] = {
    {"Interpolate", ANY_TYPE | SPECIAL_CASE, lower_nearest},
    {0},
};
