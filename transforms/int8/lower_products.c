// Products of dequantised codes and weights become products of the integers, and a Rescale.
#include "core/strides.h"
#include "ops/codes.h"
#include "ops/convolution.h"
#include "ops/pooling.h"
#include "transforms/int8/lowering.h"

#include <math.h>
#include <string.h>

enum { MOST_PARTS = 8 };

// In steps. Padding needs a code for zero, and limits that were rounded to f16 put it this far off.
static const double PADDING_TOLERANCE = 0.125;
// Those in f32 put it no further than this.
static const double NEGLIGIBLE = 1e-4;

typedef struct IntegerProduct {
    Node *node;
    const char *op;
    const void *attrs;
    Rescale input;
    Tensor weights, weight_scales;
    int64_t groups, channels;
    int output_axis;
    // The input's channels from first_channel on, which share a grid within each group.
    int64_t first_channel, group_channels;
} IntegerProduct;

static Factors group_grid(const IntegerProduct *product, int64_t group) {
    return factors_at(&product->input, product->first_channel + group * product->group_channels);
}

static double exact_zero_point(Factors grid) {
    return grid.shift == 0 ? 0 : -grid.shift / grid.scale;
}

static double zero_point(Factors grid) {
    return fmin(fmax(rint(exact_zero_point(grid)), 0), UINT8_MAX);
}

static bool can_pad(const Rescale *input) {
    for (int64_t i = 0; i < input->count; i++)
        if (!(fabs(exact_zero_point(input->factors[i]) - zero_point(input->factors[i])) <=
              PADDING_TOLERANCE))
            return false;
    return true;
}

static int64_t sum_of_weights(const IntegerProduct *product, int64_t channel) {
    const int64_t depth = tensor_count(&product->weights) / product->channels;
    const Shape *scales = &product->weight_scales.shape;
    const bool is_by_column = scales->rank == 2 && scales->dims[1] > 1;
    const int64_t step = is_by_column ? product->channels : 1;
    const int64_t first = is_by_column ? channel : channel * depth;
    int64_t sum = 0;
    for (int64_t i = first; i < first + depth * step; i += step)
        sum += product->weights.type == OVR_I8 ? ((const int8_t *)product->weights.data)[i]
                                               : ((const int16_t *)product->weights.data)[i];
    return sum;
}

static Factors output_factors(const IntegerProduct *product, int64_t channel) {
    const Factors grid = group_grid(product, channel / (product->channels / product->groups));
    const Tensor *scales = &product->weight_scales;
    const double scale = tensor_get_float(scales, tensor_count(scales) == 1 ? 0 : channel);
    // What the zero point's code stands for is in every term.
    const double rest = grid.shift + zero_point(grid) * grid.scale;
    const bool counts = fabs(rest) > NEGLIGIBLE * fabs(grid.scale);
    return (Factors){scale * grid.scale,
                     counts ? scale * rest * (double)sum_of_weights(product, channel) : 0, 1};
}

// Adds the integer product of these codes, and describes what turns its sums into floats.
static Status add_product(Editor *editor, const IntegerProduct *product, Value *codes,
                          Rescale *result) {
    Value *inputs[PRODUCT_INPUTS] = {codes};
    Tensor zero_points;
    Node *sums;
    TRY(graph_add_constant(editor->graph, product->node, product->weights.type, &product->weights,
                           &inputs[PRODUCT_WEIGHTS], editor->error));
    TRY(add_blank_constant(editor->graph, product->node, OVR_U8, SHAPE(product->groups),
                           &zero_points, &inputs[PRODUCT_ZERO_POINTS], editor->error));
    for (int64_t group = 0; group < product->groups; group++)
        tensor_set_float(&zero_points, group, zero_point(group_grid(product, group)));
    TRY(add_op_with_attrs(editor->graph, product->node, product->op, product->attrs, inputs,
                          PRODUCT_INPUTS, &sums, editor->error));
    TRY(rescale_start(editor, sums->outputs, product->output_axis, product->channels,
                      product->node->outputs[0].type, result));
    for (int64_t channel = 0; channel < product->channels; channel++)
        result->factors[channel] = output_factors(product, channel);
    return OVR_OK;
}

// Where the run of channels that share a grid with `first` ends.
static int64_t run_end(const Rescale *input, int64_t first) {
    int64_t end = first + 1;
    while (end < input->count && input->factors[end].scale == input->factors[first].scale &&
           input->factors[end].shift == input->factors[first].shift)
        end++;
    return end;
}

// The convolution of one run of input channels.
static Status add_part(Editor *editor, IntegerProduct part, int64_t begin, int64_t end,
                       Rescale *result) {
    Value *inputs[5] = {part.input.x};
    Node *slice;
    int64_t bounds[] = {begin, end, 1, 1}; // then the step and the axis
    for (int i = 0; i < COUNT_OF(bounds); i++)
        TRY(add_constant_copy(editor->graph, part.node, OVR_I64,
                              (Tensor){OVR_I64, SHAPE(1), &bounds[i]}, &inputs[1 + i],
                              editor->error));
    TRY(graph_add_op(editor->graph, part.node, "Slice-8", inputs, COUNT_OF(inputs), &slice,
                     editor->error));
    const Tensor whole = part.weights;
    const int axis = whole.shape.rank - part.input.x->shape.rank + 1;
    Strides from = strides_dense(&whole.shape);
    from.offset = begin * from.step[axis];
    part.weights.shape.dims[axis] = end - begin;
    part.first_channel = begin;
    const Strides dense = strides_dense(&part.weights.shape);
    TRY(tensor_allocate(&part.weights, editor->graph->arena, editor->error));
    strided_copy(&part.weights, &dense, &whole, &from, &part.weights.shape);
    return add_product(editor, &part, slice->outputs, result);
}

// The parts of a Concat often have grids of their own. Each then adds its product to the last.
static Status lower_in_parts(Editor *editor, const IntegerProduct *product) {
    const Rescale *input = &product->input;
    int parts = 0;
    for (int64_t begin = 0; begin < input->count; begin = run_end(input, begin))
        parts++;
    if (parts > MOST_PARTS)
        return OVR_OK;
    Value *so_far = NULL;
    for (int64_t begin = 0;; begin = run_end(input, begin)) {
        Rescale result;
        TRY(add_part(editor, *product, begin, run_end(input, begin), &result));
        result.y = so_far;
        if (--parts == 0)
            return rescale_replace(editor, product->node, &result);
        TRY(rescale_add(editor, product->node, &result, &so_far));
        TRY(name_as_part(editor, so_far, product->node));
    }
}

static bool groups_share_grids(const IntegerProduct *product) {
    const Rescale *input = &product->input;
    for (int64_t begin = 0; input->count > 1 && begin < input->count; begin = run_end(input, begin))
        if (begin % product->group_channels != 0)
            return false;
    return true;
}

static bool is_padded(const WindowAttrs *window, const Shape *weights) {
    bool pads = window->auto_pad == AUTO_PAD_SAME_LOWER || window->auto_pad == AUTO_PAD_SAME_UPPER;
    pads = pads && shape_product(weights, weights->rank - window->rank, weights->rank) > 1;
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        pads = pads || window->pad_begin[axis] > 0 || window->pad_end[axis] > 0;
    return pads || window->rank == 0;
}

// Fills in the groups, from the weights. False if the input's grids do not suit a convolution.
static bool describe_convolution(IntegerProduct *product, const ConvAttrs *attrs) {
    const Shape *weights = &product->weights.shape;
    const bool is_grouped = weights->rank > product->input.x->shape.rank;
    product->op = "IntegerConvolution";
    product->attrs = attrs;
    product->output_axis = 1;
    product->groups = is_grouped ? weights->dims[0] : 1;
    product->channels = product->groups * weights->dims[is_grouped];
    product->group_channels = weights->dims[is_grouped + 1];
    return (product->input.axis == EVERY_AXIS || product->input.axis == 1) &&
           (!is_padded(&attrs->window, weights) || can_pad(&product->input));
}

Status lower_product(Editor *editor, Node *node) {
    TRY(pull_codes(editor, node, 0));
    if (!dequantizes(node->inputs[0]->producer))
        return OVR_OK;
    Value *const *held = node->inputs[1]->producer->inputs;
    IntegerProduct product = {.node = node,
                              .op = "IntegerMatMul",
                              .attrs = node->attrs,
                              .weights = value_tensor(held[0]),
                              .weight_scales = value_tensor(held[1]),
                              .groups = 1,
                              .channels = shape_count(&held[1]->shape),
                              .output_axis = node->outputs[0].shape.rank - 1};
    TRY(rescale_read(editor, node->inputs[0]->producer, &product.input));
    if (node_is(node, "MatMul") ? product.input.count > 1
                                : !describe_convolution(&product, node->attrs))
        return OVR_OK;
    if (!groups_share_grids(&product))
        return product.groups == 1 ? lower_in_parts(editor, &product) : OVR_OK;
    Rescale result;
    TRY(add_product(editor, &product, product.input.x, &result));
    return rescale_replace(editor, node, &result);
}

// ---- An average is a depthwise convolution with ones ----

// False unless every output divides by the whole window.
static bool average_window(const Node *node, WindowAttrs *window, int64_t *kernel) {
    const Shape *input = &node->inputs[0]->shape;
    if (input->rank < 3 || input->rank > 2 + WINDOW_AXES || input->dims[1] < 1)
        return false;
    if (node_is(node, "AvgPool")) {
        const PoolAttrs *attrs = node->attrs;
        *window = attrs->window;
        memcpy(kernel, attrs->kernel, sizeof attrs->kernel);
        return window->rounding == WINDOW_FLOOR &&
               !(attrs->exclude_pad && is_padded(window, &SHAPE(kernel[0], kernel[1], kernel[2])));
    }
    *window = (WindowAttrs){input->rank - 2, {1, 1, 1}, {1, 1, 1}};
    window_extents(input, window->rank, kernel);
    return node_spans_axes_from(node, 2) && shape_product(input, 2, input->rank) >= 1;
}

Status lower_average(Editor *editor, Node *node) {
    enum { MOST_ONES = 1 << 20 };
    ConvAttrs attrs = {0};
    int64_t kernel[WINDOW_AXES];
    if (!average_window(node, &attrs.window, kernel))
        return OVR_OK;
    const Shape input = node->inputs[0]->shape;
    IntegerProduct product = {.node = node, .weights = {OVR_I8, SHAPE(input.dims[1], 1, 1)}};
    Shape *shape = &product.weights.shape;
    for (int axis = WINDOW_AXES + 2 - input.rank; axis < WINDOW_AXES; axis++)
        shape->dims[shape->rank++] = kernel[axis];
    const int64_t taps = shape_product(shape, 1, shape->rank);
    if (taps > DEEPEST_INTEGER_PRODUCT || shape_count(shape) > MOST_ONES)
        return OVR_OK;
    TRY(pull_codes(editor, node, 0));
    if (!dequantizes(node->inputs[0]->producer))
        return OVR_OK;
    TRY(rescale_read(editor, node->inputs[0]->producer, &product.input));
    if (!describe_convolution(&product, &attrs))
        return OVR_OK;
    TRY(tensor_allocate(&product.weights, editor->graph->arena, editor->error));
    memset(product.weights.data, 1, shape_count(shape));
    product.weight_scales = (Tensor){OVR_F64, SCALAR_SHAPE, &(double){1.0 / (double)taps}};
    Rescale result;
    TRY(add_product(editor, &product, product.input.x, &result));
    if (node->outputs[0].shape.rank == input.rank)
        return rescale_replace(editor, node, &result);
    Value *inputs[] = {NULL, node->inputs[1]};
    TRY(rescale_add(editor, node, &result, &inputs[0]));
    TRY(name_as_part(editor, inputs[0], node));
    return node_rewrite(editor->graph, node, "Squeeze-1", inputs, COUNT_OF(inputs), editor->error);
}
