#include "ops/color.h"

#include "ops/support.h"

#include <math.h>

const double YUV_ZERO[COLOR_COMPONENTS] = {16, 128, 128};
const double YUV_TO_RGB[COLOR_COMPONENTS][COLOR_COMPONENTS] = {
    {1164, 0, 1596}, {1164, -391, -813}, {1164, 2018, 0}};
static const double RGB_TO_YUV[COLOR_COMPONENTS][COLOR_COMPONENTS] = {
    {0.257, 0.504, 0.098}, {-0.148, -0.291, 0.439}, {0.439, -0.368, -0.071}};

static const ColorFormat *format_of(const OpCall *call) {
    return call->node->op->variant;
}

static int separate_planes(const ColorFormat *format) {
    return format->interleaved ? 2 : 3;
}

static Status color_types(OpCall *call) {
    const ElementType type = op_input_type(call, 0);
    REQUIRE(type == OVR_U8 || type_is_float(type), call->error,
            "input 0 must be u8 or a float, not %s", type_name(type));
    return op_require_same_types(call, ~0U);
}

// dim * numerator / denominator
static int64_t scaled(int64_t dim, int64_t numerator, int64_t denominator) {
    return dim == DYNAMIC ? DYNAMIC : dim * numerator / denominator;
}

static Status check_even(const OpCall *call, const Shape *image) {
    REQUIRE(image->dims[1] % 2 != 1 && image->dims[2] % 2 != 1, call->error,
            "the image's height and width must be even");
    return OVR_OK;
}

// The shape of one of the `count` tensors that hold the image as YUV.
static Shape plane_shape(const ColorFormat *format, const Shape *image, int count, int plane) {
    const int64_t *dims = image->dims;
    if (plane == COLOR_Y)
        return SHAPE(dims[0], count == 1 ? scaled(dims[1], 3, 2) : dims[1], dims[2], 1);
    return SHAPE(dims[0], scaled(dims[1], 1, 2), scaled(dims[2], 1, 2),
                 format->interleaved ? 2 : 1);
}

ColorPlace color_locate(const ColorFormat *format, const Shape *image, int count, int component,
                        int64_t pixel) {
    const int64_t width = image->dims[2], area = image->dims[1] * width;
    const int64_t item = pixel / area, within = pixel % area;
    const int64_t block = within / width / 2 * (width / 2) + within % width / 2;
    const int plane = component != COLOR_Y && format->interleaved ? COLOR_U : component;
    int64_t offset = within, size = area;
    if (component != COLOR_Y) {
        offset = format->interleaved ? 2 * block + (component == COLOR_V) : block;
        size = area / (format->interleaved ? 2 : 4);
    }
    if (count > 1)
        return (ColorPlace){plane, item * size + offset};
    return (ColorPlace){0, item * area * 3 / 2 +
                               (plane == COLOR_Y ? 0 : area + (plane - COLOR_U) * size) + offset};
}

static int64_t rgb_index(const ColorFormat *format, int64_t pixel, int channel) {
    return COLOR_COMPONENTS * pixel +
           (format->blue_first ? COLOR_COMPONENTS - 1 - channel : channel);
}

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void store_clipped(Tensor *tensor, int64_t index, double value) {
    value = value < 0 ? 0 : value > 255 ? 255 : value;
    tensor_set_float(tensor, index, type_is_float(tensor->type) ? value : round(value));
}

static Status infer_to_rgb(OpCall *call) {
    const ColorFormat *format = format_of(call);
    const int64_t *luma = call->in[0].shape.dims;
    REQUIRE(call->in_count == 1 || call->in_count == separate_planes(format), call->error,
            "it takes 1 or %d planes", separate_planes(format));
    TRY(op_require_rank(call, 0, 4, 4));
    const Shape image = SHAPE(luma[0], call->in_count == 1 ? scaled(luma[1], 2, 3) : luma[1],
                              luma[2], COLOR_COMPONENTS);
    TRY(check_even(call, &image));
    for (int plane = 0; plane < call->in_count; plane++)
        TRY(op_require_shape(call, plane, plane_shape(format, &image, call->in_count, plane)));
    call->out[0].shape = image;
    return OVR_OK;
}

static Status evaluate_to_rgb(OpCall *call) {
    const ColorFormat *format = format_of(call);
    Tensor *image = &call->out[0];
    for (int64_t pixel = 0, count = tensor_count(image) / COLOR_COMPONENTS; pixel < count;
         pixel++) {
        double yuv[COLOR_COMPONENTS];
        for (int i = 0; i < COLOR_COMPONENTS; i++) {
            const ColorPlace place = color_locate(format, &image->shape, call->in_count, i, pixel);
            yuv[i] = tensor_get_float(&call->in[place.tensor], place.index) - YUV_ZERO[i];
        }
        for (int i = 0; i < COLOR_COMPONENTS; i++)
            store_clipped(image, rgb_index(format, pixel, i), dot(YUV_TO_RGB[i], yuv) / 1000);
    }
    return OVR_OK;
}

static void parse_from_rgb(AttributeReader *reader, void *attrs) {
    (void)attrs;
    if (!attr_bool(reader, "single_plane", true))
        reader->output_count = separate_planes(reader->op->variant);
}

static Status infer_from_rgb(OpCall *call) {
    const Shape *image = &call->in[0].shape;
    TRY(op_require_shape(call, 0, SHAPE(DYNAMIC, DYNAMIC, DYNAMIC, COLOR_COMPONENTS)));
    TRY(check_even(call, image));
    for (int plane = 0; plane < call->out_count; plane++)
        call->out[plane].shape = plane_shape(format_of(call), image, call->out_count, plane);
    return OVR_OK;
}

// Stores one component of the mean colour of the square of pixels that starts at `corner`.
static void store_component(OpCall *call, int component, int64_t corner, int side) {
    const ColorFormat *format = format_of(call);
    const Tensor *image = &call->in[0];
    double rgb[COLOR_COMPONENTS] = {0};
    for (int at = 0; at < side * side; at++) {
        const int64_t pixel = corner + at / side * image->shape.dims[2] + at % side;
        for (int i = 0; i < COLOR_COMPONENTS; i++)
            rgb[i] += tensor_get_float(image, rgb_index(format, pixel, i)) / (side * side);
    }
    const ColorPlace place =
        color_locate(format, &image->shape, call->out_count, component, corner);
    store_clipped(&call->out[place.tensor], place.index,
                  dot(RGB_TO_YUV[component], rgb) + YUV_ZERO[component]);
}

static Status evaluate_from_rgb(OpCall *call) {
    const int64_t width = call->in[0].shape.dims[2];
    const int64_t count = tensor_count(&call->in[0]) / COLOR_COMPONENTS;
    for (int64_t pixel = 0; pixel < count; pixel++) {
        store_component(call, COLOR_Y, pixel, 1);
        if (pixel % 2 == 0 && pixel / width % 2 == 0) {
            store_component(call, COLOR_U, pixel, 2);
            store_component(call, COLOR_V, pixel, 2);
        }
    }
    return OVR_OK;
}

#define TO_RGB(...)                                                                                \
    .versions = OPSET(8), .min_inputs = 1, .max_inputs = 3,                                        \
    .variant = &(const ColorFormat){__VA_ARGS__}, .types = color_types, .infer = infer_to_rgb,     \
    .evaluate = evaluate_to_rgb
#define FROM_RGB(...)                                                                              \
    .versions = OPSET(17), .min_inputs = 1, .variant = &(const ColorFormat){__VA_ARGS__},          \
    .parse = parse_from_rgb, .types = color_types, .infer = infer_from_rgb,                        \
    .evaluate = evaluate_from_rgb

const Op color_ops[] = {
    {.name = "NV12toRGB", TO_RGB(.interleaved = true)},
    {.name = "NV12toBGR", TO_RGB(.interleaved = true, .blue_first = true)},
    {.name = "I420toRGB", TO_RGB(.interleaved = false)},
    {.name = "I420toBGR", TO_RGB(.interleaved = false, .blue_first = true)},
    {.name = "RGBtoNV12", FROM_RGB(.interleaved = true)},
    {.name = "BGRtoNV12", FROM_RGB(.interleaved = true, .blue_first = true)},
    {0},
};
