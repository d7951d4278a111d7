#include "ops/deformable_convolution.h"

#include "ops/conv_patches.h"
#include "ops/support.h"

#include <math.h>

static void parse_deformable(AttributeReader *reader, void *attrs) {
    DeformableAttrs *deformable = attrs;
    window_parse(reader, &deformable->window);
    deformable->groups = attr_int(reader, "group", 1);
    deformable->offset_groups = attr_int(reader, "deformable_group", 1);
    deformable->blends_with_padding = attr_bool(reader, "bilinear_interpolation_pad", false);
    attr_check(reader, deformable->groups > 0 && deformable->offset_groups > 0,
               "its group counts must be positive");
}

static bool divides(int64_t divisor, int64_t dim) {
    return dim == DYNAMIC || dim % divisor == 0;
}

Status deformable_geometry(const OpCall *call, ConvGeometry *geometry) {
    const DeformableAttrs *attrs = call->attrs;
    const Shape *weights = &call->in[DEFORMABLE_WEIGHTS].shape;
    TRY(op_require_rank(call, DEFORMABLE_WEIGHTS, 4, 4));
    TRY(op_require_shape(
        call, DEFORMABLE_DATA,
        SHAPE(DYNAMIC, dim_multiply(weights->dims[1], attrs->groups), DYNAMIC, DYNAMIC)));
    const int64_t *data = call->in[DEFORMABLE_DATA].shape.dims;
    *geometry = (ConvGeometry){.batch = data[0],
                               .groups = attrs->groups,
                               .in_channels = data[1],
                               .out_channels = weights->dims[0]};
    REQUIRE(divides(attrs->groups, weights->dims[0]) && divides(attrs->offset_groups, data[1]),
            call->error, "its channels do not divide into its groups");
    int64_t kernel[WINDOW_AXES];
    window_extents(weights, 2, kernel);
    return window_resolve(call, &attrs->window, kernel, &geometry->window);
}

static Status infer_deformable(OpCall *call) {
    const DeformableAttrs *attrs = call->attrs;
    ConvGeometry geometry;
    TRY(deformable_geometry(call, &geometry));
    const Window *window = &geometry.window;
    const int64_t taps =
        dim_multiply(attrs->offset_groups, dim_multiply(window->kernel[1], window->kernel[2]));
    TRY(op_require_shape(call, DEFORMABLE_OFFSETS,
                         window_output_shape(window, geometry.batch, dim_multiply(taps, 2))));
    if (call->in_count > DEFORMABLE_MASK)
        TRY(op_require_shape(call, DEFORMABLE_MASK,
                             window_output_shape(window, geometry.batch, taps)));
    call->out[0].shape = window_output_shape(window, geometry.batch, geometry.out_channels);
    return OVR_OK;
}

// `plane` counts through the channels of all images.
static double sample(const OpCall *call, int64_t plane, double y, double x) {
    const Tensor *data = &call->in[DEFORMABLE_DATA];
    const int64_t height = data->shape.dims[2], width = data->shape.dims[3];
    const bool blends = ((const DeformableAttrs *)call->attrs)->blends_with_padding;
    if (isnan(y) || isnan(x))
        return NAN;
    if (fmin(y, x) < (blends ? -1 : 0) || y >= (double)height || x >= (double)width)
        return 0;
    if (!blends) {
        y = fmin(y, (double)height - 1);
        x = fmin(x, (double)width - 1);
    }
    const int64_t top = (int64_t)floor(y), left = (int64_t)floor(x);
    double sum = 0;
    for (int64_t row = max_i64(top, 0); row < min_i64(top + 2, height); row++)
        for (int64_t column = max_i64(left, 0); column < min_i64(left + 2, width); column++)
            sum += (1 - fabs(y - (double)row)) * (1 - fabs(x - (double)column)) *
                   tensor_get_float(data, (plane * height + row) * width + column);
    return sum;
}

static double undeformed(const Window *window, int axis, int64_t output, int64_t tap) {
    return (double)(output * window->stride[axis] + tap * window->dilation[axis] -
                    window->pad_begin[axis]);
}

static void unfold_deformed(Patches *patches, int64_t group, const void *context) {
    const OpCall *call = context;
    const Window *window = &patches->window;
    const int64_t taps = window_volume(window->kernel);
    const int64_t planes_per_offset = call->in[DEFORMABLE_DATA].shape.dims[1] /
                                      ((const DeformableAttrs *)call->attrs)->offset_groups;
    for (int64_t row = 0; row < patches->rows; row++) {
        const int64_t plane = group * patches->channels + row / taps;
        const int64_t tap = row % taps;
        const int64_t field = (plane / planes_per_offset * taps + tap) * patches->positions;
        for (int64_t column = 0; column < patches->count; column++) {
            const int64_t at = patches->first + column;
            const double y =
                undeformed(window, 1, at / window->output[2], tap / window->kernel[2]) +
                tensor_get_float(&call->in[DEFORMABLE_OFFSETS], 2 * field + at);
            const double x =
                undeformed(window, 2, at % window->output[2], tap % window->kernel[2]) +
                tensor_get_float(&call->in[DEFORMABLE_OFFSETS],
                                 2 * field + patches->positions + at);
            const double gain = call->in_count > DEFORMABLE_MASK
                                    ? tensor_get_float(&call->in[DEFORMABLE_MASK], field + at)
                                    : 1;
            tensor_set_float(&patches->columns, row * patches->capacity + column,
                             gain * sample(call, plane, y, x));
        }
    }
}

static int64_t deformable_work(const OpCall *call) {
    return work_per_line(&call->out[0], 1, shape_span(&call->in[DEFORMABLE_WEIGHTS].shape));
}

static Status evaluate_deformable(OpCall *call) {
    ConvGeometry geometry;
    Tensor weights;
    TRY(deformable_geometry(call, &geometry));
    TRY(matrix_operand(call, &call->in[DEFORMABLE_WEIGHTS], &weights));
    return patches_convolve(call, &geometry, &weights, unfold_deformed, call);
}

const Op deformable_convolution_ops[] = {
    {.name = "DeformableConvolution",
     .versions = OPSET(1) | OPSET(8),
     .min_inputs = 3,
     .max_inputs = 4,
     .attrs_size = sizeof(DeformableAttrs),
     .parse = parse_deformable,
     .types = op_types_all_same,
     .infer = infer_deformable,
     .work = deformable_work,
     .evaluate = evaluate_deformable},
    {0},
};
