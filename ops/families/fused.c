// What the fusions make. See ops/fused.h.
#include "ops/fused.h"

#include "ops/chunks.h"
#include "ops/elementwise.h"
#include "ops/normalization.h"
#include "ops/support.h"

#include <math.h>

// Every input after the first must be a vector as long as this axis of the first.
static Status infer_with_vectors(OpCall *call, int64_t along) {
    int axis;
    TRY(op_axis(call, along, call->in[0].shape.rank, &axis));
    for (int i = 1; i < call->in_count; i++)
        TRY(op_require_shape(call, i, SHAPE(call->in[0].shape.dims[axis])));
    return op_infer_same_shape(call);
}

// The elements of an optional input, or none.
static Status read_optional(const OpCall *call, int input, Floats *list) {
    *list = (Floats){0};
    return input < call->in_count ? op_read_floats(call, input, list) : OVR_OK;
}

static double item_or(const Floats *list, int64_t index, double fallback) {
    return list->items ? list->items[index] : fallback;
}

// ---- ScaleShift ----

static void parse_scale_shift(AttributeReader *reader, void *attrs) {
    ((ScaleShiftAttrs *)attrs)->axis = attr_int(reader, "axis", 1);
}

static Status infer_scale_shift(OpCall *call) {
    return infer_with_vectors(call, ((const ScaleShiftAttrs *)call->attrs)->axis);
}

static Status evaluate_scale_shift(OpCall *call) {
    const Shape *data = &call->in[0].shape;
    int axis;
    TRY(op_axis(call, ((const ScaleShiftAttrs *)call->attrs)->axis, data->rank, &axis));
    Shape vector = {.rank = data->rank - axis};
    for (int i = 0; i < vector.rank; i++)
        vector.dims[i] = i == 0 ? data->dims[axis] : 1;
    Chunks c;
    chunks_open_as(&c, call, (Shape[]){*data, vector, vector});
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real =
                c.in[0][i].real * (call->in_count > 2 ? c.in[2][i].real : 1) + c.in[1][i].real;
    return OVR_OK;
}

// ---- LayerNorm and RMSNorm ----

static void parse_norm(AttributeReader *reader, void *attrs) {
    ((NormAttrs *)attrs)->epsilon = attr_float(reader, "epsilon", 0);
}

static Status infer_norm(OpCall *call) {
    return infer_with_vectors(call, -1);
}

static Status normalize_rows(OpCall *call, bool centred) {
    const NormAttrs *attrs = call->attrs;
    const Tensor *x = &call->in[0];
    const AxisSplit rows = shape_split(&x->shape, x->shape.rank - 1);
    Floats gamma;
    Floats beta;
    TRY(read_optional(call, 1, &gamma));
    TRY(read_optional(call, 2, &beta));
    Number *row = OP_SCRATCH(call, Number, rows.extent);
    REQUIRE_MEMORY(row, call->error);
    for (int64_t r = 0; r < rows.outer; r++) {
        tensor_read(x, r * rows.extent, rows.extent, OVR_F64, row);
        const double mean_square = centred
                                       ? row_center(row, rows.extent)
                                       : row_sum_of_squares(row, rows.extent) / (double)rows.extent;
        const double deviation = sqrt(mean_square + attrs->epsilon);
        for (int64_t i = 0; i < rows.extent; i++)
            row[i].real = row[i].real / deviation * item_or(&gamma, i, 1) + item_or(&beta, i, 0);
        tensor_write(&call->out[0], r * rows.extent, rows.extent, OVR_F64, row);
    }
    return OVR_OK;
}

static Status evaluate_layer_norm(OpCall *call) {
    return normalize_rows(call, true);
}

static Status evaluate_rms_norm(OpCall *call) {
    return normalize_rows(call, false);
}

// ---- ThresholdedRelu ----

static void parse_threshold(AttributeReader *reader, void *attrs) {
    ((ThresholdAttrs *)attrs)->threshold = attr_float(reader, "threshold", 1);
}

static Status evaluate_thresholded_relu(OpCall *call) {
    const double threshold = ((const ThresholdAttrs *)call->attrs)->threshold;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = c.in[0][i].real <= threshold ? 0 : c.in[0][i].real;
    return OVR_OK;
}

// ---- Quantize and Dequantize ----

static Status types_quantize(OpCall *call) {
    TRY(op_require_floats(call, INPUT(0) | INPUT(1)));
    call->out[0].type = op_input_type(call, 2);
    return op_require_integers(call, INPUT(2));
}

static Status types_dequantize(OpCall *call) {
    TRY(op_require_integers(call, INPUT(0)));
    TRY(op_require_same_types(call, INPUT(0) | INPUT(2)));
    call->out[0].type = op_input_type(call, 1);
    return op_require_floats(call, INPUT(1));
}

static Status infer_quantization(OpCall *call) {
    return elementwise_infer_onto_first(call, &(ElementwiseAttrs){AUTO_BROADCAST_NUMPY});
}

// As in FakeQuantize, a position that f32 cannot tell from a tie is taken as one.
static Status evaluate_quantize(OpCall *call) {
    const ElementType type = call->out[0].type;
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c)) {
        for (int i = 0; i < c.count; i++) {
            const double zero_point = number_to_real(number_kind(type), c.in[2][i]);
            const float position = (float)(c.in[0][i].real / c.in[1][i].real + zero_point);
            c.out[i] = number_from_real(type, rintf(position));
        }
    }
    return OVR_OK;
}

static Status evaluate_dequantize(OpCall *call) {
    const ElementType kind = number_kind(call->in[0].type);
    Chunks c;
    chunks_open(&c, call);
    while (chunks_next(&c))
        for (int i = 0; i < c.count; i++)
            c.out[i].real = (number_to_real(kind, c.in[0][i]) - number_to_real(kind, c.in[2][i])) *
                            c.in[1][i].real;
    return OVR_OK;
}

const Op fused_ops[] = {
    {.name = "ScaleShift",
     .min_inputs = 2,
     .max_inputs = 3,
     .attrs_size = sizeof(ScaleShiftAttrs),
     .parse = parse_scale_shift,
     .types = op_types_all_float,
     .infer = infer_scale_shift,
     .evaluate = evaluate_scale_shift},
    {.name = "LayerNorm",
     .min_inputs = 1,
     .max_inputs = 3,
     .attrs_size = sizeof(NormAttrs),
     .parse = parse_norm,
     .types = op_types_all_float,
     .infer = infer_norm,
     .evaluate = evaluate_layer_norm},
    {.name = "RMSNorm",
     .min_inputs = 1,
     .max_inputs = 2,
     .attrs_size = sizeof(NormAttrs),
     .parse = parse_norm,
     .types = op_types_all_float,
     .infer = infer_norm,
     .evaluate = evaluate_rms_norm},
    {.name = "ThresholdedRelu",
     .min_inputs = 1,
     .attrs_size = sizeof(ThresholdAttrs),
     .parse = parse_threshold,
     .types = op_types_float,
     .infer = op_infer_same_shape,
     .evaluate = evaluate_thresholded_relu},
    {.name = "Quantize",
     .min_inputs = 3,
     .types = types_quantize,
     .infer = infer_quantization,
     .evaluate = evaluate_quantize},
    {.name = "Dequantize",
     .min_inputs = 3,
     .types = types_dequantize,
     .infer = infer_quantization,
     .evaluate = evaluate_dequantize},
    {0},
};
