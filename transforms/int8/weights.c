// Weights come as integers with a zero point and a scale, or as a FakeQuantize of any numbers.
#include "transforms/int8/weights.h"

#include "core/strides.h"
#include "ops/codes.h"
#include "ops/matmul.h"
#include "ops/quantize.h"

// In steps. A zero point that is off by more would bias every sum.
static const double ZERO_POINT_TOLERANCE = 1e-3;

// Element i belongs to output channel i / run % channels, and stands for (level - zero) * scale.
typedef struct Weights {
    int64_t count, channels, run;
    Tensor stored;
    double *scales, *zeros;
    double *lows, *highs;               // a FakeQuantize's, which turn what is stored into levels
    double steps;                       // or 0, if it holds the levels
    double *level_scales, *level_zeros; // room for those of a FakeQuantize that makes the integers
} Weights;

// A constant operand's number for each channel. False if it varies within one.
static bool read_channels(const Weights *weights, const Node *node, int input, double *numbers) {
    const Value *constant = value_origin(node->inputs[input]);
    const Shape *whole = &node->outputs[0].shape;
    if (!value_is_constant(constant) || shape_count(whole) != weights->count ||
        ((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD)
        return false;
    Shape runs = *whole;
    Strides steps[] = {strides_dense_broadcast(&node->inputs[input]->shape, whole),
                       strides_dense(whole)};
    strides_coalesce(&runs, steps, COUNT_OF(steps));
    int64_t period = weights->count;
    for (int axis = 0; axis < runs.rank; axis++) {
        if (!steps[0].step[axis])
            continue;
        period = steps[1].step[axis];
        if (steps[0].step[axis] != 1 || period % weights->run != 0 ||
            period * runs.dims[axis] != weights->run * weights->channels)
            return false;
    }
    for (int64_t channel = 0; channel < weights->channels; channel++)
        numbers[channel] = constant_at(constant, channel * weights->run / period);
    return true;
}

static bool read_fake_quantize(Weights *weights, const Node *node) {
    weights->steps = (double)(((const FakeQuantizeAttrs *)node->attrs)->levels - 1);
    if (weights->steps > UINT8_MAX || !read_channels(weights, node, FQ_INPUT_LOW, weights->lows) ||
        !read_channels(weights, node, FQ_INPUT_HIGH, weights->highs) ||
        !read_channels(weights, node, FQ_OUTPUT_LOW, weights->zeros) ||
        !read_channels(weights, node, FQ_OUTPUT_HIGH, weights->scales))
        return false;
    for (int64_t i = 0; i < weights->channels; i++) {
        const double first = weights->zeros[i];
        weights->scales[i] = (weights->scales[i] - first) / weights->steps;
        weights->zeros[i] = first == 0 ? 0 : -first / weights->scales[i];
    }
    return true;
}

// Narrow integers would wrap around.
static bool computes(const Node *node, const char *op) {
    return node_is(node, op) &&
           (type_is_float(node->outputs[0].type) || type_bits(node->outputs[0].type) >= 32);
}

// Finds the integers behind a Multiply and a Subtract, either of which may be missing.
static const Value *read_dequantization(Weights *weights, const Value *value) {
    const Node *node = value->producer;
    for (int64_t i = 0; i < weights->channels; i++)
        weights->scales[i] = 1;
    if (computes(node, "Multiply")) {
        const int data = shape_count(&node->inputs[0]->shape) != weights->count;
        if (!read_channels(weights, node, !data, weights->scales))
            return NULL;
        value = value_origin(node->inputs[data]);
        node = value->producer;
    }
    if (!computes(node, "Subtract"))
        return value;
    return read_channels(weights, node, 1, weights->zeros) ? value_origin(node->inputs[0]) : NULL;
}

// Integers that a converter has left to be made from floats, as Convert(FakeQuantize).
static const Value *read_quantization(Weights *weights, const Value *value) {
    const Node *convert = value->producer;
    const Node *node = node_is(convert, "Convert") ? convert->inputs[0]->producer : convert;
    Weights levels = *weights;
    levels.scales = weights->level_scales;
    levels.zeros = weights->level_zeros;
    if (!node_is(node, "FakeQuantize") || !read_fake_quantize(&levels, node))
        return value;
    for (int64_t i = 0; i < weights->channels; i++) {
        if (levels.scales[i] != 1 || levels.zeros[i] != rint(levels.zeros[i]) ||
            -levels.zeros[i] < type_lowest(value->type) ||
            levels.steps - levels.zeros[i] > type_highest(value->type))
            return NULL;
        weights->zeros[i] += levels.zeros[i];
    }
    weights->steps = levels.steps;
    return value_origin(node->inputs[FQ_DATA]);
}

static bool read_weights(Weights *weights, const Value *value) {
    value = value_origin(value);
    if (node_is(value->producer, "FakeQuantize")) {
        if (!read_fake_quantize(weights, value->producer))
            return false;
        value = value_origin(value->producer->inputs[FQ_DATA]);
    } else if ((value = read_dequantization(weights, value))) {
        value = read_quantization(weights, value);
    }
    if (!value || !value_is_constant(value) || shape_count(&value->shape) != weights->count)
        return false;
    weights->stored = value_tensor(value);
    for (int64_t i = 0; i < weights->channels; i++)
        if (!(fabs(weights->zeros[i] - rint(weights->zeros[i])) <= ZERO_POINT_TOLERANCE) ||
            !isfinite((float)weights->scales[i]))
            return false;
    return weights->steps || type_is_integer(value->type);
}

static bool serve_as_stored(const Weights *weights) {
    for (int64_t i = 0; i < weights->channels; i++)
        if (rint(weights->zeros[i]) != 0)
            return false;
    return !weights->steps && weights->stored.type == OVR_I8;
}

// Gives the narrowest type that holds the levels less their zero points, or OVR_UNDEFINED.
static ElementType centre_levels(const Weights *weights, int16_t *centred) {
    enum { PIECE = 256 };
    ElementType type = OVR_I8;
    for (int64_t i = 0, count; i < weights->count; i += count) {
        const int64_t channel = i / weights->run % weights->channels;
        const double zero = rint(weights->zeros[channel]);
        float stored[PIECE];
        count = min_i64(PIECE, weights->run - i % weights->run);
        tensor_read(&weights->stored, i, count, OVR_F32, stored);
        for (int64_t j = 0; j < count; j++) {
            double level = stored[j];
            if (weights->steps)
                level = fake_quantize_level(level, weights->lows[channel], weights->highs[channel],
                                            weights->steps, false);
            if (!(fabs(level - zero) <= UINT8_MAX))
                return OVR_UNDEFINED;
            centred[i + j] = (int16_t)(level - zero);
            type = centred[i + j] == (int8_t)centred[i + j] ? type : OVR_I16;
        }
    }
    return type;
}

static Status make_integers(Graph *graph, const Weights *weights, Arena *scratch, Tensor *integers,
                            Error *error) {
    if (serve_as_stored(weights)) {
        *integers = (Tensor){OVR_I8, integers->shape, weights->stored.data};
        return OVR_OK;
    }
    int16_t *centred = ARENA_NEW(scratch, int16_t, weights->count);
    REQUIRE_MEMORY(centred, error);
    integers->type = centre_levels(weights, centred);
    if (integers->type == OVR_UNDEFINED)
        return OVR_OK;
    TRY(tensor_allocate(integers, graph->arena, error));
    tensor_write(integers, 0, weights->count, OVR_I16, centred);
    return OVR_OK;
}

// Where a Transpose finds each element of its output.
static Strides transposed_strides(const Node *transpose, const Permutation *order) {
    const Strides dense = strides_dense(&transpose->inputs[0]->shape);
    Strides strides = {0};
    for (int i = 0; i < order->rank; i++)
        strides.step[i] = dense.step[order->axes[i]];
    return strides;
}

// Finds `run` in the Transpose's input. False if that does not have the channels in a row.
static bool follow_channels(Weights *weights, const Node *transpose, const Permutation *order) {
    Shape runs = transpose->outputs[0].shape;
    Strides steps[] = {transposed_strides(transpose, order), strides_dense(&runs)};
    strides_coalesce(&runs, steps, COUNT_OF(steps));
    for (int axis = 0; weights->channels > 1 && axis < runs.rank; axis++) {
        const int64_t step = steps[1].step[axis];
        if (weights->run % step == 0 &&
            step * runs.dims[axis] % (weights->run * weights->channels) == 0) {
            weights->run = weights->run / step * steps[0].step[axis];
            return true;
        }
    }
    return weights->channels == 1;
}

// Leaves `integers` without data if the value has none.
static Status find_integers(Graph *graph, Weights *weights, const Value *value, int detours,
                            Arena *scratch, Tensor *integers, Error *error) {
    const Node *node = value_origin(value)->producer;
    if (!node_is(node, "Transpose"))
        return read_weights(weights, value)
                   ? make_integers(graph, weights, scratch, integers, error)
                   : OVR_OK;
    Permutation order;
    if (detours == LONGEST_DETOUR || !node_permutation(node, &order) ||
        !shape_is_static(&node->inputs[0]->shape) || !follow_channels(weights, node, &order))
        return OVR_OK;
    Tensor given = *integers;
    TRY(find_integers(graph, weights, node->inputs[0], detours + 1, scratch, &given, error));
    if (!given.data)
        return OVR_OK;
    const Strides dense = strides_dense(&node->outputs[0].shape);
    const Strides from = transposed_strides(node, &order);
    integers->type = given.type;
    TRY(tensor_allocate(integers, graph->arena, error));
    strided_copy(integers, &dense, &given, &from, &node->outputs[0].shape);
    return OVR_OK;
}

// The weights' shape, with ones along the axes that are summed over. Unknown if they do not suit.
static Shape channel_shape(const Node *product) {
    Shape shape = product->inputs[1]->shape;
    const int data_rank = product->inputs[0]->shape.rank;
    if (!shape_is_static(&shape) || shape_count(&shape) == 0 || data_rank == DYNAMIC)
        return UNKNOWN_SHAPE;
    if (node_is(product, "Convolution")) {
        for (int axis = shape.rank - data_rank + 1; axis < shape.rank; axis++)
            shape.dims[axis] = 1;
        return shape;
    }
    const MatMulAttrs *attrs = product->attrs;
    shape.dims[attrs->transpose_b] = 1;
    return shape.rank == 2 && !attrs->transpose_a ? shape : UNKNOWN_SHAPE;
}

Status read_integer_weights(Graph *graph, const Node *product, Arena *scratch,
                            IntegerWeights *found, Error *error) {
    const Shape channels = channel_shape(product);
    *found = (IntegerWeights){{.shape = product->inputs[1]->shape}, channels};
    Weights weights = {.count = shape_count(&found->integers.shape),
                       .channels = shape_count(&channels)};
    if (channels.rank == DYNAMIC || weights.channels > MOST_CHANNELS ||
        weights.count / weights.channels > DEEPEST_INTEGER_PRODUCT)
        return OVR_OK;
    weights.run = channels.dims[channels.rank - 1] > 1 ? 1 : weights.count / weights.channels;
    double **arrays[] = {&weights.scales, &weights.zeros,        &weights.lows,
                         &weights.highs,  &weights.level_scales, &weights.level_zeros};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = ARENA_NEW(scratch, double, weights.channels);
        REQUIRE_MEMORY(*arrays[i], error);
    }
    found->scales = weights.scales;
    return find_integers(graph, &weights, product->inputs[1], 0, scratch, &found->integers, error);
}
