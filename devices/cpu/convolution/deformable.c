// DeformableConvolution. Its samples form an image in which the windows lie side by side, and a
// plain convolution takes that.
#include "devices/cpu/convolution/convolution.h"
#include "devices/cpu/spatial/bilinear.h"
#include "ops/deformable_convolution.h"

enum { TASK_ELEMENTS = 8 << 10, MOST_TASKS_PER_THREAD = 8 };

typedef struct {
    const Kernels *kernels;
    SampleBlock block; // for one line of outputs, one tap and one group of channels
    Window window;
    int64_t groups;
    Ref image, offsets, mask, samples;
    int64_t lines, task_count;
} DeformArgs;

static void sample_line(const DeformArgs *args, const StepContext *context, int64_t line,
                        int64_t group, int64_t tap) {
    const Window *window = &args->window;
    const int64_t height = window->output[WINDOW_Y], width = window->output[WINDOW_X];
    const int64_t across = window->kernel[WINDOW_X], taps = window_volume(window->kernel);
    const int64_t item = line / height, y = line % height;
    const int64_t field = ((item * args->groups + group) * taps + tap) * height * width;
    const int64_t outputs[] = {y, 0}, within[] = {tap / across, tap % across};
    SampleBlock block = args->block;
    for (int axis = Y; axis <= X; axis++) {
        block.axes[axis].positions = (const float *)step_address(context, args->offsets) +
                                     2 * field + (axis * height + y) * width;
        block.axes[axis].origin = (float)(outputs[axis] * window->stride[WINDOW_Y + axis] +
                                          within[axis] * window->dilation[WINDOW_Y + axis] -
                                          window->pad_begin[WINDOW_Y + axis]);
    }
    if (args->mask.buffer)
        block.gains = (const float *)step_address(context, args->mask) + field + y * width;
    const int64_t pixel = (line * taps + within[Y] * across) * width + within[X];
    block.image = (const float *)step_address(context, args->image) +
                  (item * window_volume(window->input) * args->groups + group) * block.channels;
    block.output = (float *)step_address(context, args->samples) +
                   (pixel * args->groups + group) * block.channels;
    args->kernels->sample(&block);
}

static void run_deform(const void *step_args, const StepContext *context, int64_t task) {
    const DeformArgs *args = step_args;
    const Span lines = even_part(args->lines, args->task_count, task);
    for (int64_t line = lines.begin; line < lines.end; line++)
        for (int64_t tap = 0; tap < window_volume(args->window.kernel); tap++)
            for (int64_t group = 0; group < args->groups; group++)
                sample_line(args, context, line, group, tap);
}

static View take_samples(Planner *planner, const OpCall *call, const Window *window,
                         const Shape *shape) {
    const DeformableAttrs *attrs = call->attrs;
    Value *const *inputs = call->node->inputs;
    const AxisOrder plain = order_plain(IMAGE_RANK), order = order_channels_last(IMAGE_RANK);
    const View image = input_in_order(planner, inputs[DEFORMABLE_DATA], &order);
    const View offsets = input_in_order(planner, inputs[DEFORMABLE_OFFSETS], &plain);
    const View mask = call->in_count > DEFORMABLE_MASK
                          ? input_in_order(planner, inputs[DEFORMABLE_MASK], &plain)
                          : (View){0};
    const View samples = new_in_order(planner, OVR_F32, shape, &order);
    DeformArgs args = {
        cpu_of(planner)->kernels,
        sample_block_over(&image, attrs->blends_with_padding ? EDGE_FADES : EDGE_CUTS),
        *window,
        attrs->offset_groups,
        planner_use(planner, &image),
        planner_use(planner, &offsets),
        planner_use(planner, &mask),
        planner_use(planner, &samples),
        shape->dims[AXIS_BATCH] * window->output[WINDOW_Y]};
    args.block.points = window->output[WINDOW_X];
    args.block.output_step = window->kernel[WINDOW_X] * args.block.channels;
    args.block.channels /= args.groups;
    args.block.axes[X].origin_step = (float)window->stride[WINDOW_X];
    args.task_count = task_count_for(
        planner, min_i64(shape_count(shape) / TASK_ELEMENTS, args.lines), MOST_TASKS_PER_THREAD);
    planner_add_step(planner,
                     (Step){.run = run_deform, .task_count = args.task_count, .kernel = "bilinear"},
                     &args, sizeof args);
    return view_as_volume(&samples);
}

static bool lower_deformable(Planner *planner, const OpCall *call) {
    Convolution convolution = {call->node,
                               .fusion = fusion_find(planner, call->node, AXIS_CHANNEL)};
    ConvGeometry *geometry = &convolution.geometry;
    if (!planner_check(planner, deformable_geometry(call, geometry)))
        return false;
    const Window deformed = geometry->window;
    Window *window = &geometry->window;
    Shape shape = call->in[DEFORMABLE_DATA].shape;
    int64_t farthest = 0;
    for (int axis = WINDOW_Y; axis <= WINDOW_X; axis++) {
        farthest = max_i64(farthest,
                           window->output[axis] * window->stride[axis] + window_span(window, axis));
        shape.dims[1 + axis] = window->input[axis] = window->output[axis] * window->kernel[axis];
        window->stride[axis] = window->kernel[axis];
        window->dilation[axis] = 1;
        window->pad_begin[axis] = window->pad_end[axis] = 0;
    }
    if (!sample_can_reach(&call->in[DEFORMABLE_DATA].shape, farthest) || !gemm_can_reach(&shape))
        return false;
    const View samples = take_samples(planner, call, &deformed, &shape);
    const Value *weights = call->node->inputs[DEFORMABLE_WEIGHTS];
    const View source = dense_packing_source(planner, weights, true);
    Destination to = convolution_destination(planner, &convolution);
    Product product = direct_product(&convolution, &samples, &source, &to);
    product.weights = weights;
    product_emit(planner, &product);
    convolution_finish(planner, &to);
    return true;
}

const Lowering deformable_lowerings[] = {
    {"DeformableConvolution", F32_ONLY, lower_deformable},
    {0},
};
