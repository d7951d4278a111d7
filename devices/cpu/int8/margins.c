#include "devices/cpu/int8/margins.h"

#include "devices/cpu/convolution/convolution.h"
#include "ops/codes.h"
#include "ops/pooling.h"

#include <string.h>

typedef struct Margins {
    View whole; // a volume
    int64_t before[WINDOW_AXES], after[WINDOW_AXES];
    const uint8_t *pixel; // what they have been filled with, or NULL
} Margins;

bool code_window_geometry(Planner *planner, const Node *node, ConvGeometry *geometry) {
    OpCall call;
    if (!planner_call(planner, node, &call) || tensor_count(&call.out[0]) == 0 ||
        tensor_count(&call.in[0]) == 0)
        return false;
    if (!node_is(node, "MaxPool"))
        return planner_check(planner, convolution_geometry(&call, geometry));
    const int64_t *dims = call.in[0].shape.dims;
    *geometry = (ConvGeometry){.batch = dims[0], dims[1], dims[1], dims[1]};
    return planner_check(planner, pool_geometry(&call, &geometry->window));
}

// False if the window needs none.
static bool margins_for(const ConvGeometry *geometry, Margins *margins) {
    bool has_any = false;
    *margins = (Margins){0};
    if (!patches_are_in_reach(geometry, margins->after))
        return false;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        margins->before[axis] = max_i64(geometry->window.pad_begin[axis], 0);
        margins->after[axis] = max_i64(margins->after[axis], 0);
        has_any = has_any || margins->before[axis] || margins->after[axis];
    }
    return has_any;
}

View new_bare_codes(Planner *planner, const Shape *shape, const AxisOrder *order) {
    const View view = new_in_order(planner, OVR_U8, shape, order);
    if (view.buffer)
        planner->plan->buffers[view.buffer].size += CODE_SLACK;
    return view;
}

// Makes the whole, and returns the part inside the margins.
static View allocate(Planner *planner, Margins *margins, const Shape *shape,
                     const AxisOrder *order) {
    Shape padded = *shape;
    for (int axis = 2; axis < shape->rank; axis++) {
        const int own = axis - shape->rank + WINDOW_AXES;
        padded.dims[axis] += margins->before[own] + margins->after[own];
    }
    View inside = new_bare_codes(planner, &padded, order);
    margins->whole = view_as_volume(&inside);
    for (int axis = 2; axis < shape->rank; axis++)
        inside = view_slice(&inside, axis, margins->before[axis - shape->rank + WINDOW_AXES],
                            shape->dims[axis]);
    return inside;
}

static bool same_order(const AxisOrder *a, const AxisOrder *b, const Shape *shape) {
    const Strides first = order_strides(a, shape);
    return view_has_strides(&(View){.shape = *shape, .strides = order_strides(b, shape)}, &first);
}

// The order in which a window reads codes that lie in another.
static AxisOrder window_order(const ConvGeometry *geometry, const Shape *shape,
                              const AxisOrder *given) {
    const AxisOrder plain = order_plain(shape->rank);
    const AxisOrder by_pixel = order_channels_last(shape->rank);
    // One pixel lies in both orders, and its writer may count on adjacent channels.
    const bool is_picture = geometry->in_channels <= MOST_PLANAR_CHANNELS &&
                            geometry->groups == 1 && same_order(given, &plain, shape) &&
                            !same_order(given, &by_pixel, shape);
    return is_picture ? plain : by_pixel;
}

View new_codes(Planner *planner, const Value *value, const AxisOrder *order) {
    Placement *placement = planner_placement(planner, value);
    const Shape *shape = &placement->tensor.shape;
    for (const Use *use = value->uses; use; use = use->next) {
        ConvGeometry geometry;
        Margins margins;
        if (!(node_is(use->node, "IntegerConvolution") || node_is(use->node, "MaxPool")) ||
            !planner_is_pending(planner, use->node) ||
            !code_window_geometry(planner, use->node, &geometry) ||
            !margins_for(&geometry, &margins))
            continue;
        const AxisOrder wanted = window_order(&geometry, shape, order);
        if (!same_order(order, &wanted, shape))
            continue;
        const View inside = allocate(planner, &margins, shape, &wanted);
        if (!view_is_contiguous(&inside, order->axes[order->rank - 1]))
            continue; // margins have parted what the writer takes for adjacent
        placement->margins = arena_copy(planner->scratch, &margins, 1, sizeof margins);
        planner_check(planner, placement->margins ? OVR_OK : NO_MEMORY(planner->error));
        return inside;
    }
    return new_bare_codes(planner, shape, order);
}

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
    const View inside = allocate(planner, wanted, &view.shape, order);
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
