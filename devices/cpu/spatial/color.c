// NV12 and I420 to RGB. The result lies in planes, as the first layer of a network reads it.
#include "ops/color.h"

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

#include <math.h>

enum { TASK_PIXELS = 16 << 10, STRIP_PIXELS = 512 };

typedef struct {
    const Kernels *kernels;
    ColorFormat format;
    Shape image;
    bool has_bytes; // else floats
    int input_count;
    Ref inputs[COLOR_COMPONENTS], output;
    int64_t task_count;
} ColorArgs;

// Some pixels of two lines, which share their chroma.
typedef struct {
    const ColorArgs *args;
    const StepContext *context;
    int64_t first, count;
} Strip;

static const float *read_component(const Strip *strip, int component, int64_t pixel, int64_t count,
                                   float *room) {
    const ColorArgs *args = strip->args;
    const ColorPlace place =
        color_locate(&args->format, &args->image, args->input_count, component, pixel);
    const void *data = step_address(strip->context, args->inputs[place.tensor]);
    if (!args->has_bytes)
        return (const float *)data + place.index;
    args->kernels->convert(room, NUMBER_F32, (const uint8_t *)data + place.index, NUMBER_U8, count);
    return room;
}

static void read_chroma(const Strip *strip, int component, float *to) {
    const int64_t step = strip->args->format.interleaved ? 2 : 1, pairs = strip->count / 2;
    float room[STRIP_PIXELS];
    const float *from =
        read_component(strip, component, strip->first, (pairs - 1) * step + 1, room);
#pragma GCC unroll 4
    for (int64_t i = 0; i < pairs; i++)
        to[2 * i] = to[2 * i + 1] = from[i * step] - (float)YUV_ZERO[component];
}

static void multiply_add(const Strip *strip, float *to, const float *x, double factor, Source term,
                         const Activation *clamp) {
    static const Activation UNBOUNDED = {ACTIVATION_NONE, -INFINITY, INFINITY};
    const Source sources[] = {{x}, {&(float){(float)factor}, 0, true}, term};
    strip->args->kernels->affine(clamp ? clamp : &UNBOUNDED, (Target){to}, sources,
                                 (Extent){1, strip->count});
}

static void write_channel(const Strip *strip, int channel, int64_t pixel, float *thousandths) {
    static const Activation BYTE_RANGE = {ACTIVATION_CLAMP, 0, 255};
    const ColorArgs *args = strip->args;
    const int64_t plane = args->format.blue_first ? COLOR_COMPONENTS - 1 - channel : channel;
    const int64_t at = plane * shape_count(&args->image) / COLOR_COMPONENTS + pixel;
    void *output = step_address(strip->context, args->output);
    const float rounding =
        args->has_bytes ? 0.5005F : 0; // halves go up, whatever f32 makes of them
    multiply_add(strip, args->has_bytes ? thousandths : (float *)output + at, thousandths, 0.001,
                 (Source){&rounding, 0, true}, &BYTE_RANGE);
    if (args->has_bytes)
        args->kernels->convert((uint8_t *)output + at, NUMBER_U8, thousandths, NUMBER_F32,
                               strip->count);
}

static void convert_strip(const Strip *strip) {
    _Alignas(CACHE_LINE) float u[STRIP_PIXELS], v[STRIP_PIXELS], room[2][STRIP_PIXELS];
    _Alignas(CACHE_LINE) float tint[STRIP_PIXELS], sum[STRIP_PIXELS];
    const int64_t pixels[] = {strip->first, strip->first + strip->args->image.dims[2]};
    const float *luma[2];
    for (int line = 0; line < 2; line++)
        luma[line] = read_component(strip, COLOR_Y, pixels[line], strip->count, room[line]);
    read_chroma(strip, COLOR_U, u);
    read_chroma(strip, COLOR_V, v);
    for (int channel = 0; channel < COLOR_COMPONENTS; channel++) {
        const double *factors = YUV_TO_RGB[channel];
        const float black = (float)(-factors[COLOR_Y] * YUV_ZERO[COLOR_Y]);
        multiply_add(strip, tint, u, factors[COLOR_U], (Source){&black, 0, true}, NULL);
        multiply_add(strip, tint, v, factors[COLOR_V], (Source){tint}, NULL);
        for (int line = 0; line < 2; line++) {
            multiply_add(strip, sum, luma[line], factors[COLOR_Y], (Source){tint}, NULL);
            write_channel(strip, channel, pixels[line], sum);
        }
    }
}

static void run_color(const void *step_args, const StepContext *context, int64_t task) {
    const ColorArgs *args = step_args;
    const int64_t *dims = args->image.dims, width = dims[2];
    const Span pairs = even_part(dims[0] * dims[1] / 2, args->task_count, task);
    for (int64_t pair = pairs.begin; pair < pairs.end; pair++)
        for (int64_t x = 0; x < width; x += STRIP_PIXELS)
            convert_strip(
                &(Strip){args, context, 2 * pair * width + x, min_i64(STRIP_PIXELS, width - x)});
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
    const View output =
        new_in_order(planner, image->type, &image->shape, &(AxisOrder){4, {3, 0, 1, 2}});
    ColorArgs args = {cpu_of(planner)->kernels,
                      *(const ColorFormat *)call->node->op->variant,
                      image->shape,
                      image->type == OVR_U8,
                      call->in_count,
                      .output = planner_use(planner, &output),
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
