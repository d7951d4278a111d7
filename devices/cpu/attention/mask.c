#include "devices/cpu/attention/mask.h"

#include "devices/cpu/layout/loops.h"

#include <math.h>

enum { MASK_TASK_ELEMENTS = 8 << 10 };

bool mask_is_idle(const Tensor *mask) {
    const int64_t count = tensor_count(mask);
    for (int64_t i = 0; mask->data && i < count; i++)
        if (tensor_get_float(mask, i) != (mask->type == OVR_BOOLEAN))
            return false;
    return mask->data != NULL;
}

typedef struct {
    Ref to, from;
    int64_t count, task_count;
} MaskArgs;

static void run_mask(const void *step_args, const StepContext *context, int64_t task) {
    static const float VALUES[] = {-INFINITY, 0};
    const MaskArgs *args = step_args;
    float *to = step_address(context, args->to);
    const uint8_t *from = step_address(context, args->from);
    const Span span = even_part(args->count, args->task_count, task);
    for (int64_t i = span.begin; i < span.end; i++)
        to[i] = VALUES[from[i] != 0];
}

static View from_booleans(Planner *planner, View mask) {
    const AxisOrder plain = order_plain(mask.shape.rank);
    const Strides dense = strides_dense(&mask.shape);
    if (!view_has_strides(&mask, &dense))
        mask = copy_in_order(planner, &mask, mask.type, &plain);
    const View floats = planner_new_dense(planner, OVR_F32, &mask.shape);
    const int64_t count = shape_count(&mask.shape);
    const MaskArgs args = {planner_use(planner, &floats), planner_use(planner, &mask), count,
                           task_count_for(planner, count / MASK_TASK_ELEMENTS, 4)};
    planner_add_step(
        planner, (Step){.run = run_mask, .task_count = args.task_count, .kernel = "attention mask"},
        &args, sizeof args);
    return floats;
}

View additive_mask(Planner *planner, const Value *mask) {
    Placement *placement = planner_placement(planner, mask);
    if (placement->derived)
        return *placement->derived;
    const bool is_boolean = mask->type == OVR_BOOLEAN;
    View view = is_boolean ? planner_view(planner, mask) : input_floats(planner, mask);
    view = view_without_repeats(&view);
    if (is_boolean)
        view = from_booleans(planner, view);
    const int queries = view.shape.rank - 2;
    if (queries >= 0 && !view_is_contiguous(&view, queries)) {
        const AxisOrder order = order_with_innermost(order_plain(view.shape.rank), 1U << queries);
        view = copy_in_order(planner, &view, OVR_F32, &order);
    }
    placement->derived = planner_remember(planner, &view);
    return view;
}
