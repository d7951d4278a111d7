// Interpolate, one axis at a time.
#include "ops/resize.h"
#include "ops/support.h"

#include <math.h>

// Version 1 means what OpenVINO turns it into, as its own spec gives no formulas.
static void parse_first_version(AttributeReader *reader, ResizeAttrs *resize) {
    resize->mode =
        attr_enum(reader, attr_required(reader, "mode"), "nearest|linear|linear_onnx|cubic", 0);
    resize->rounding = RESIZE_SIMPLE;
    resize->axes = attr_ints(reader, attr_required(reader, "axes"));
    const bool is_linear = resize->mode == RESIZE_LINEAR || resize->mode == RESIZE_LINEAR_ONNX;
    if (attr_bool(reader, "align_corners", true))
        resize->coordinates = RESIZE_ALIGN_CORNERS;
    else
        resize->coordinates = is_linear ? RESIZE_BY_LAYOUT : RESIZE_ASYMMETRIC;
}

static void parse_later_versions(AttributeReader *reader, ResizeAttrs *resize) {
    resize->mode = attr_enum(reader, attr_required(reader, "mode"),
                             "nearest|linear|linear_onnx|cubic|bilinear_pillow|bicubic_pillow", 0);
    resize->by_scales = attr_enum(reader, "shape_calculation_mode", "sizes|scales", 0);
    resize->coordinates =
        attr_enum(reader, "coordinate_transformation_mode",
                  "half_pixel|pytorch_half_pixel|asymmetric|tf_half_pixel_for_nn|align_corners", 0);
    if (resize_is_pillow(resize->mode))
        resize->coordinates = RESIZE_HALF_PIXEL;
    resize->rounding = attr_enum(reader, "nearest_mode",
                                 "round_prefer_floor|round_prefer_ceil|floor|ceil|simple", 0);
}

static Ints parse_pads(AttributeReader *reader, const char *name) {
    const Ints pads = attr_ints(reader, name);
    for (int i = 0; i < pads.count; i++)
        attr_check(reader, pads.items[i] >= 0 && pads.items[i] <= INT32_MAX,
                   "attribute %s holds %" PRId64 ", which is out of range", name, pads.items[i]);
    return pads;
}

static void parse_interpolate(AttributeReader *reader, void *attrs) {
    ResizeAttrs *resize = attrs;
    if (reader->version == 1)
        parse_first_version(reader, resize);
    else
        parse_later_versions(reader, resize);
    resize->antialias = attr_bool(reader, "antialias", false);
    resize->cube_coefficient = attr_float(reader, "cube_coeff", -0.75);
    resize->pads_begin = parse_pads(reader, "pads_begin");
    resize->pads_end = parse_pads(reader, "pads_end");
    // Version 4 has both sizes and scales, and only version 1 cannot take axes after them.
    const int least = reader->version == 4 ? 3 : 2;
    const int most = reader->version == 1 ? least : least + 1;
    attr_check(reader, reader->input_count >= least && reader->input_count <= most,
               "version %d does not take %d inputs", reader->version, reader->input_count);
    resize->target_input = reader->version == 4 && resize->by_scales ? 2 : 1;
    resize->axes_input = reader->input_count > least ? least : 0;
}

static Status interpolate_types(OpCall *call) {
    const ResizeAttrs *attrs = call->attrs;
    TRY(op_require_integers(call, attrs->axes_input ? INPUT(attrs->axes_input) : 0));
    return attrs->by_scales ? op_require_floats(call, INPUT(attrs->target_input))
                            : op_require_integers(call, INPUT(attrs->target_input));
}

static Status infer_interpolate(OpCall *call) {
    return resize_output_shape(call, &call->out[0].shape);
}

// Both tensors are f64, or i64 for integers that are only picked, and `to` starts as zeros.
static void apply_filter(const ResizeFilter *filter, const Tensor *from, Tensor *to) {
    const AxisSplit split = shape_split(&from->shape, filter->axis);
    for (int64_t outer = 0; outer < split.outer; outer++) {
        for (int64_t i = 0; i < filter->output; i++) {
            const int64_t target = (outer * filter->output + i) * split.inner;
            for (int64_t tap = i * filter->taps; tap < (i + 1) * filter->taps; tap++) {
                const int64_t source = (outer * filter->input + filter->sources[tap]) * split.inner;
                const double weight = filter->weights[tap];
                if (weight == 0) // an infinite pixel must not reach past the kernel
                    continue;
                if (from->type == OVR_I64)
                    tensor_copy(to, target, from, source, split.inner);
                else
                    for (int64_t j = 0; j < split.inner; j++)
                        ((double *)to->data)[target + j] +=
                            weight * ((const double *)from->data)[source + j];
            }
        }
    }
}

static void round_to_integers(Tensor *tensor, ElementType type, double (*rounded)(double)) {
    double *values = tensor->data;
    const double lowest = type_lowest(type), highest = type_highest(type);
    for (int64_t i = 0, count = tensor_count(tensor); i < count; i++)
        values[i] = fmin(fmax(rounded(values[i]), lowest), highest);
}

static Status evaluate_interpolate(OpCall *call) {
    const ResizeMode mode = ((const ResizeAttrs *)call->attrs)->mode;
    const ElementType type = call->out[0].type;
    Resize resize;
    TRY(resize_describe(call, call->scratch, &resize));
    if (resize.filter_count == 0)
        return op_evaluate_copy(call);
    const bool picks_integers = mode == RESIZE_NEAREST && !type_is_float(type);
    Tensor current = {picks_integers ? OVR_I64 : OVR_F64, call->in[0].shape, NULL};
    TRY(tensor_allocate(&current, call->scratch, call->error));
    tensor_copy(&current, 0, &call->in[0], 0, tensor_count(&current));
    for (int i = resize.filter_count - 1; i >= 0; i--) {
        const ResizeFilter *filter = &resize.filters[i];
        const Tensor previous = current;
        current.shape.dims[filter->axis] = filter->output;
        TRY(shape_check(&current.shape, call->error));
        TRY(tensor_allocate(&current, call->scratch, call->error));
        apply_filter(filter, &previous, &current);
        // Pillow rounds after each axis, and takes halves up.
        if (!type_is_float(type) && !picks_integers && (i == 0 || resize_is_pillow(mode)))
            round_to_integers(&current, type, resize_is_pillow(mode) ? round : nearbyint);
    }
    tensor_copy(&call->out[0], 0, &current, 0, tensor_count(&current));
    return OVR_OK;
}

const Op interpolate_ops[] = {
    {.name = "Interpolate",
     .versions = OPSET(1) | OPSET(4) | OPSET(11),
     .min_inputs = 2,
     .max_inputs = 4,
     .shape_inputs = INPUT(1) | INPUT(2) | INPUT(3),
     .attrs_size = sizeof(ResizeAttrs),
     .parse = parse_interpolate,
     .types = interpolate_types,
     .infer = infer_interpolate,
     .work = resize_work,
     .evaluate = evaluate_interpolate},
    {0},
};
