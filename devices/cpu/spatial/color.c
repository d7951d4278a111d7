// NV12 and I420 to RGB. The result lies in planes, as the first layer of a network reads it, unless
// the model returns it.
#include "ops/color.h"

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

enum { TASK_PIXELS = 16 << 10 };

typedef struct {
    const Kernels *kernels;
    ColorFormat format;
    Shape image;
    int sample_size; // of a byte or a float
    int input_count;
    Ref inputs[COLOR_COMPONENTS], output;
    int64_t plane_step, task_count;
} ColorArgs;

static const char *samples_at(const ColorArgs *args, const StepContext *context, int component,
                              int64_t pixel) {
    const ColorPlace place =
        color_locate(&args->format, &args->image, args->input_count, component, pixel);
    return (const char *)step_address(context, args->inputs[place.tensor]) +
           place.index * args->sample_size;
}

static ColorMatrix matrix_for(const ColorFormat *format) {
    ColorMatrix matrix = {(float)YUV_ZERO[COLOR_Y], (float)YUV_ZERO[COLOR_U]};
    for (int channel = 0; channel < COLOR_COMPONENTS; channel++) {
        const int place = format->blue_first ? COLOR_COMPONENTS - 1 - channel : channel;
        for (int component = 0; component < COLOR_COMPONENTS; component++)
            matrix.thousandths[place][component] = (float)YUV_TO_RGB[channel][component];
    }
    return matrix;
}

static void run_color(const void *step_args, const StepContext *context, int64_t task) {
    const ColorArgs *args = step_args;
    const int64_t *dims = args->image.dims, width = dims[2];
    const int64_t line_bytes =
        width * args->sample_size * (args->plane_step ? 1 : COLOR_COMPONENTS);
    const ColorMatrix matrix = matrix_for(&args->format);
    const Span lines = even_part(dims[0] * dims[1], args->task_count, task);
    for (int64_t i = lines.begin; i < lines.end; i++) {
        const ColorLine line = {
            .has_bytes = args->sample_size == 1,
            .y = samples_at(args, context, COLOR_Y, i * width),
            .u = samples_at(args, context, COLOR_U, i * width),
            .v = args->format.interleaved ? NULL : samples_at(args, context, COLOR_V, i * width),
            .rgb = (char *)step_address(context, args->output) + i * line_bytes,
            .plane_step = args->plane_step};
        args->kernels->yuv_to_rgb(&line, &matrix, width);
    }
}

static bool is_model_output(const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (node_is(use->node, "Result"))
            return true;
    return false;
}

static bool lower_to_rgb(Planner *planner, const OpCall *call) {
    const Tensor *image = &call->out[0];
    if (image->type != OVR_U8 && image->type != OVR_F32)
        return false;
    const AxisOrder plain = order_plain(4);
    View inputs[COLOR_COMPONENTS];
    for (int i = 0; i < call->in_count; i++)
        inputs[i] = image->type == OVR_U8 ? planner_view_dense(planner, call->node->inputs[i])
                                          : input_in_order(planner, call->node->inputs[i], &plain);
    const bool has_planes = !is_model_output(&call->node->outputs[0]);
    const View output = new_in_order(planner, image->type, &image->shape,
                                     has_planes ? &(AxisOrder){4, {3, 0, 1, 2}} : &plain);
    ColorArgs args = {cpu_of(planner)->kernels,
                      *(const ColorFormat *)call->node->op->variant,
                      image->shape,
                      type_bits(image->type) / 8,
                      call->in_count,
                      .output = planner_use(planner, &output),
                      .plane_step = has_planes ? output.strides.step[3] : 0,
                      .task_count = task_count_for(
                          planner, tensor_count(image) / COLOR_COMPONENTS / TASK_PIXELS, 4)};
    for (int i = 0; i < call->in_count; i++)
        args.inputs[i] = planner_use(planner, &inputs[i]);
    planner_add_step(planner,
                     (Step){.run = run_color, .task_count = args.task_count, .kernel = "color"},
                     &args, sizeof args);
    planner_place(planner, &call->node->outputs[0], &output);
    return true;
}

const Lowering color_lowerings[] = {
    {"NV12toRGB", ANY_TYPE, lower_to_rgb},
    {"NV12toBGR", ANY_TYPE, lower_to_rgb},
    {"I420toRGB", ANY_TYPE, lower_to_rgb},
    {"I420toBGR", ANY_TYPE, lower_to_rgb},
    {0},
};
