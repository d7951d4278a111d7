// Resizing and warping.
#include "ir_reader/legacy/translation.h"

static bool lists_output_shape(const Translation *t, const Value *list) {
    const Tensor dims = value_tensor(list);
    bool agrees = dims.data && shape_equal(&dims.shape, &SHAPE(t->shape.rank));
    for (int axis = 2; agrees && axis < t->shape.rank; axis++)
        agrees = tensor_get_int(&dims, axis) == t->shape.dims[axis];
    return agrees;
}

// Always the declared sizes, but worked out so that they follow if the model is reshaped.
static Value *resized_dims(Translation *t, Value *data) {
    const int rank = t->shape.rank;
    if (t->in_count == 2 && lists_output_shape(t, t->in[1]))
        return emit_slice(t->emitter, t->in[1], 0, 2, rank);
    Value *declared = integers(t, t->shape.dims + 2, rank - 2);
    if (t->in_count == 2 || attr_float(t->attributes, "height", 0) != 0)
        return declared;
    Value *product = emit_multiply(t->emitter, dims_of(t, data, 2, rank), declared);
    return APPLY(t, "Divide-1", product, integers(t, data->shape.dims + 2, rank - 2));
}

static Value *resize(Translation *t, Value *data, const char *modes) {
    const int rank = t->shape.rank;
    if (!data || !require(t, data->shape.rank == rank && rank >= 3, "it cannot turn %s into %s",
                          shape_text(&data->shape).text, shape_text(&t->shape).text))
        return NULL;
    Value *sizes = resized_dims(t, data);
    return APPLY(t, TEXT(t, "Interpolate-11 shape_calculation_mode=sizes %s", modes), data, sizes,
                 axis_range(t, 2, rank));
}

// Its pads are negative, and crop the input.
static Value *interp(Translation *t) {
    const int64_t begin = attr_int_from(t->attributes, "pad_beg", 0, INT32_MIN);
    const int64_t end = attr_int_from(t->attributes, "pad_end", 0, INT32_MIN);
    emitter_support(t->emitter, begin <= 0 && end <= 0, "a positive pad_beg or pad_end");
    Value *data = t->in[0];
    for (int axis = 2; data && (begin || end) && axis < data->shape.rank; axis++)
        if (require(t, data->shape.dims[axis] + begin + end > 0, "its pads crop everything"))
            data = emit_slice(t->emitter, data, axis, -begin, end ? end : INT64_MAX);
    return resize(t, data,
                  attr_bool(t->attributes, "align_corners", true)
                      ? "mode=linear_onnx coordinate_transformation_mode=align_corners"
                      : "mode=linear_onnx coordinate_transformation_mode=asymmetric");
}

static Value *resample(Translation *t) {
    const bool is_linear =
        attr_enum(t->attributes, attr_required(t->attributes, "type"),
                  "caffe.ResampleParameter.NEAREST|caffe.ResampleParameter.LINEAR", 0);
    const char *mode = !is_linear ? "nearest nearest_mode=round_prefer_ceil"
                       : attr_bool(t->attributes, "antialias", false) ? "bilinear_pillow"
                                                                      : "linear_onnx";
    return resize(t, t->in[0], TEXT(t, "mode=%s coordinate_transformation_mode=half_pixel", mode));
}

// From -1 in steps of 2 / extent, along one axis of [1,H,W,1].
static Value *coordinates(Translation *t, int axis) {
    const int64_t extent = t->in[0]->shape.dims[1 + axis];
    Value *zero = number(t, 0), *end = number(t, (double)extent), *one = number(t, 1);
    Value *steps = APPLY(t, "Range-4 output_type=f32", zero, end, one);
    Shape shape = SHAPE(1, 1, 1, 1);
    shape.dims[axis] = extent;
    steps = reshaped(t, steps, &shape);
    steps = emit_multiply(t->emitter, steps, number(t, 2 / (double)extent));
    return APPLY(t, "Subtract-1", steps, one);
}

// An affine map of (row, column, 1), with -1 at the first pixel and 1 just past the last.
static Value *spatial_transformer(Translation *t) {
    Emitter *emitter = t->emitter;
    const Shape *image = &t->in[0]->shape;
    if (!require(t, image->rank == 4, "its input must have rank 4"))
        return NULL;
    Value *order = integers(t, (int64_t[]){4, 1, 3, 0, 5, 2}, 6); // as (x, y) pairs
    Value *matrix = reshaped(t, t->in[1], &SHAPE(image->dims[0], 1, 1, 6));
    matrix = APPLY(t, "Gather-8", matrix, order, emit_index(emitter, 3));
    const float half_pixel[] = {1 / (float)image->dims[3], 1 / (float)image->dims[2]};
    Value *grid = emit_copy(emitter, (Tensor){OVR_F32, SHAPE(2), (void *)half_pixel});
    for (int64_t term = 0; term < 3; term++) {
        Value *factors = emit_slice(emitter, matrix, 3, 2 * term, 2 * term + 2);
        if (term < 2)
            factors = emit_multiply(emitter, factors, coordinates(t, 2 - (int)term));
        grid = emit_add(emitter, grid, factors);
    }
    return APPLY(t, t->form->op, t->in[0], grid);
}

const LayerForm RESIZING_FORMS[] = {
    {"Interp", "f?i", NULL, interp},
    {"Resample", "f?i", NULL, resample},
    {"SpatialTransformer", "ff",
     "GridSample-9 align_corners=false mode=bilinear padding_mode=zeros", spatial_transformer},
    {0},
};
