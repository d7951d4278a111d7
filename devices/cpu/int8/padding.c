#include "devices/cpu/int8/padding.h"

#include "devices/cpu/layout/loops.h"
#include "ops/codes.h"

#include <string.h>

static bool has_slack(const Planner *planner, const View *view) {
    int64_t last = view->strides.offset;
    for (int axis = 0; axis < view->shape.rank; axis++)
        last += max_i64(view->strides.step[axis], 0) * (view->shape.dims[axis] - 1);
    return last + CODE_SLACK <= (int64_t)planner->plan->buffers[view->buffer].size;
}

View readable_codes(Planner *planner, const View *view, const AxisOrder *order) {
    if (has_slack(planner, view) && view_is_contiguous(view, order->axes[order->rank - 1]))
        return *view;
    const View copy = new_bare_codes(planner, &view->shape, order);
    lower_copy(planner, &copy, view);
    return copy;
}

// ---- Filling ----

// The whole is a series of lines of pixels, each of which has `pixel_size` channels.
typedef struct {
    Margins margins;
    Ref whole;
    int64_t pixel_size, line_count, task_count;
    bool is_uniform;
} FillArgs;

static void fill_pixels(const FillArgs *args, uint8_t *to, int64_t count) {
    if (args->is_uniform)
        memset(to, args->margins.pixel[0], count * args->pixel_size);
    for (int64_t i = 0; !args->is_uniform && i < count; i++)
        memcpy(to + i * args->pixel_size, args->margins.pixel, args->pixel_size);
}

static bool is_in_margin(const Margins *margins, int axis, int64_t position) {
    return position < margins->before[axis] ||
           position >= margins->whole.shape.dims[AXIS_DEPTH + axis] - margins->after[axis];
}

static void run_fill(const void *step_args, const StepContext *context, int64_t task) {
    const FillArgs *args = step_args;
    const Margins *margins = &args->margins;
    const int64_t *dims = margins->whole.shape.dims;
    const int64_t width = dims[AXIS_WIDTH];
    const Span lines = even_part(args->line_count, args->task_count, task);
    for (int64_t line = lines.begin; line < lines.end; line++) {
        uint8_t *to =
            (uint8_t *)step_address(context, args->whole) + line * width * args->pixel_size;
        if (is_in_margin(margins, WINDOW_Y, line % dims[AXIS_HEIGHT]) ||
            is_in_margin(margins, WINDOW_Z, line / dims[AXIS_HEIGHT] % dims[AXIS_DEPTH])) {
            fill_pixels(args, to, width);
            continue;
        }
        fill_pixels(args, to, margins->before[WINDOW_X]);
        fill_pixels(args, to + (width - margins->after[WINDOW_X]) * args->pixel_size,
                    margins->after[WINDOW_X]);
    }
}

bool step_fills_margins(const Step *step, int *buffer) {
    if (step->run == run_fill)
        *buffer = ((const FillArgs *)step->args)->whole.buffer;
    return step->run == run_fill;
}

// Nothing has read the margins yet, so the last step's tasks can fill them on the side.
static void fill(Planner *planner, Margins *margins, const uint8_t *pixel) {
    const View *whole = &margins->whole;
    const Plan *plan = planner->plan;
    if (!pixel || planner->status != OVR_OK)
        return;
    const int64_t last_tasks = plan->steps[plan->step_count - 1].task_count;
    margins->pixel = pixel;
    FillArgs args = {*margins, planner_use(planner, whole),
                     view_is_contiguous(whole, AXIS_CHANNEL) ? whole->shape.dims[AXIS_CHANNEL] : 1,
                     .task_count = max_i64(last_tasks, 1)};
    args.line_count = shape_count(&whole->shape) / whole->shape.dims[AXIS_WIDTH] / args.pixel_size;
    args.is_uniform = memcmp(pixel, pixel + 1, args.pixel_size - 1) == 0;
    const Step step = {.run = run_fill,
                       .task_count = args.task_count,
                       .joins_previous = last_tasks > 0,
                       .kernel = "pad"};
    planner_add_step(planner, step, &args, sizeof args);
}

static const uint8_t *padding_pixel(Planner *planner, const Node *node,
                                    const ConvGeometry *geometry) {
    uint8_t *pixel = planner_alloc(planner, geometry->in_channels, 1);
    const int64_t group_size = geometry->in_channels / geometry->groups;
    for (int64_t i = 0; pixel && !node_is(node, "MaxPool") && i < geometry->in_channels; i++)
        pixel[i] = ((const uint8_t *)node->inputs[PRODUCT_ZERO_POINTS]->data)[i / group_size];
    return pixel;
}

static bool can_serve(const Margins *given, const Margins *wanted, const uint8_t *pixel) {
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        if (given->before[axis] < wanted->before[axis] || given->after[axis] < wanted->after[axis])
            return false;
    return !given->pixel || !memcmp(given->pixel, pixel, given->whole.shape.dims[AXIS_CHANNEL]);
}

static View with_margins(Planner *planner, const Node *node, const ConvGeometry *geometry,
                         Margins *wanted, const AxisOrder *order) {
    const View view = planner_view(planner, node->inputs[0]);
    Margins *given = planner_placement(planner, node->inputs[0])->margins;
    const uint8_t *pixel = padding_pixel(planner, node, geometry);
    if (pixel && given && given->whole.buffer == view.buffer && can_serve(given, wanted, pixel) &&
        view_is_contiguous(&view, order->axes[order->rank - 1])) {
        if (!given->pixel)
            fill(planner, given, pixel);
        return view;
    }
    const View inside = new_within_margins(planner, wanted, &view.shape, order);
    lower_copy(planner, &inside, &view);
    fill(planner, wanted, pixel);
    return inside;
}

View padded_codes(Planner *planner, const Node *node, const ConvGeometry *geometry) {
    View view = planner_view(planner, node->inputs[0]);
    const AxisOrder given = order_of(&view);
    const AxisOrder order = window_order(geometry, &view.shape, &given);
    Margins wanted;
    view = margins_for(geometry, &wanted) ? with_margins(planner, node, geometry, &wanted, &order)
                                          : readable_codes(planner, &view, &order);
    view = view_as_volume(&view);
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        view.strides.offset -=
            geometry->window.pad_begin[axis] * view.strides.step[AXIS_DEPTH + axis];
    return view;
}
