#include "ops/codes.h"
#include "ops/quantize.h"
#include "ops/resize.h"
#include "transforms/int8/lowering.h"
#include "transforms/int8/passes.h"

static bool is_finite(const Rescale *rescale) {
    for (int64_t i = 0; i < rescale->count; i++)
        if (!isfinite((float)rescale->factors[i].scale) ||
            !isfinite((float)rescale->factors[i].shift))
            return false;
    return true;
}

static Status split_fake_quantize(Editor *editor, Node *node) {
    const FakeQuantizeAttrs *attrs = node->attrs;
    const int axis = operands_axis(node, FQ_INPUT_LOW);
    const double steps = (double)(attrs->levels - 1);
    if (axis == NO_SINGLE_AXIS || steps > UINT8_MAX || steps < 2 ||
        attrs->elementwise.broadcast == AUTO_BROADCAST_PDPD)
        return OVR_OK;
    const int64_t count = extent_along(node->outputs, axis);
    Rescale to_codes;
    Rescale to_floats;
    TRY(rescale_start(editor, node->inputs[FQ_DATA], axis, count, OVR_U8, &to_codes));
    TRY(rescale_start(editor, NULL, axis, count, node->outputs[0].type, &to_floats));
    to_codes.high = steps;
    for (int64_t i = 0; i < count; i++) {
        const double low = constant_at(node->inputs[FQ_INPUT_LOW], i);
        const double width = constant_at(node->inputs[FQ_INPUT_HIGH], i) - low;
        const double first = constant_at(node->inputs[FQ_OUTPUT_LOW], i);
        const double last = constant_at(node->inputs[FQ_OUTPUT_HIGH], i);
        if (first != last && !(width > 0))
            return OVR_OK;
        const double scale = first != last ? steps / width : 0; // a dead channel has one level
        to_codes.factors[i] = (Factors){scale, -low * scale};
        to_floats.factors[i] = (Factors){(last - first) / steps, first};
    }
    if (!is_finite(&to_codes) || !is_finite(&to_floats))
        return OVR_OK;
    TRY(rescale_add(editor, node, &to_codes, &to_floats.x));
    return rescale_replace(editor, node, &to_floats);
}

// A Quantize or a Dequantize as a Rescale, to or from codes that start at the type's lowest number.
static Status read_grid(Editor *editor, const Node *node, Rescale *rescale) {
    enum { DATA, SCALE, ZERO_POINT };
    const int axis = operands_axis(node, SCALE);
    const bool quantizes = node_is(node, "Quantize");
    const ElementType type = node->inputs[ZERO_POINT]->type;
    TRY(rescale_start(editor, node->inputs[DATA], axis, extent_along(node->outputs, axis),
                      quantizes ? OVR_U8 : node->outputs[0].type, rescale));
    for (int64_t i = 0; i < rescale->count; i++) {
        const double scale = constant_at(node->inputs[SCALE], i);
        const double zero = constant_at(node->inputs[ZERO_POINT], i) - type_lowest(type);
        rescale->factors[i] =
            quantizes ? (Factors){1 / scale, zero} : (Factors){scale, -zero * scale};
    }
    if (quantizes)
        rescale->high = type_highest(type) - type_lowest(type);
    return OVR_OK;
}

static Status split_dequantize(Editor *editor, Node *node) {
    Value *integers = node->inputs[0];
    if (operands_axis(node, 1) == NO_SINGLE_AXIS || value_is_constant(integers) ||
        type_bits(integers->type) > 8)
        return OVR_OK;
    const Node *source = integers->producer;
    const bool is_quantized_here =
        node_is(source, "Quantize") && operands_axis(source, 1) != NO_SINGLE_AXIS;
    Rescale to_codes;
    Rescale to_floats;
    TRY(read_grid(editor, node, &to_floats));
    if (is_quantized_here) {
        TRY(read_grid(editor, source, &to_codes));
    } else {
        TRY(rescale_start(editor, integers, EVERY_AXIS, 1, OVR_U8, &to_codes));
        to_codes.factors->shift = -type_lowest(integers->type);
    }
    if (!is_finite(&to_codes) || !is_finite(&to_floats))
        return OVR_OK;
    if (is_quantized_here || integers->type != OVR_U8)
        TRY(rescale_add(editor, node, &to_codes, &to_floats.x));
    return rescale_replace(editor, node, &to_floats);
}

// Unsigned integers are codes as they are. Signed ones get theirs where they are dequantised.
static Status lower_quantize(Editor *editor, Node *node) {
    TRY(pull_codes(editor, node, 0));
    if (node->outputs[0].type != OVR_U8 || operands_axis(node, 1) == NO_SINGLE_AXIS)
        return OVR_OK;
    Rescale to_codes;
    TRY(read_grid(editor, node, &to_codes));
    return is_finite(&to_codes) ? rescale_replace(editor, node, &to_codes) : OVR_OK;
}

// Bytes are resized as floats and rounded once, which Pillow's modes do not.
static Status resize_in_floats(Editor *editor, Node *node) {
    if (resize_is_pillow(((const ResizeAttrs *)node->attrs)->mode))
        return OVR_OK;
    Rescale rescale;
    Value *floats;
    Node *resize;
    TRY(rescale_start(editor, node->inputs[0], EVERY_AXIS, 1, OVR_F32, &rescale));
    TRY(rescale_add(editor, node, &rescale, &floats));
    TRY(name_as_part(editor, floats, node));
    node_replace_input(node, 0, floats);
    const NodeSpec spec = {.name = node->name,
                           .line = node->line,
                           .spelling = node->spelling,
                           .inputs = node->inputs,
                           .input_count = node->input_count,
                           .before = node};
    TRY(graph_add_node(editor->graph, &spec, &resize, editor->error));
    TRY(name_as_part(editor, resize->outputs, node));
    TRY(rescale_start(editor, resize->outputs, EVERY_AXIS, 1, OVR_U8, &rescale));
    return rescale_replace(editor, node, &rescale);
}

static Status lower_node(Editor *editor, Node *node) {
    if (node_is(node, "Interpolate") && node->outputs[0].type == OVR_U8 &&
        !node->outputs[0].on_shape_path)
        return resize_in_floats(editor, node);
    if (node_is(node, "Quantize") && !node->outputs[0].on_shape_path)
        return lower_quantize(editor, node);
    if (node->output_count == 0 || !is_fusable_type(node->outputs[0].type) ||
        node->outputs[0].on_shape_path)
        return OVR_OK;
    if (node_is_any(node, "Convolution MatMul"))
        return holds_integer_weights(node->inputs[1]->producer) ? lower_product(editor, node)
                                                                : OVR_OK;
    if (node_is_any(node, "AvgPool ReduceMean"))
        return lower_average(editor, node);
    if (node_is(node, "Dequantize"))
        return split_dequantize(editor, node);
    // These can be merged with a Rescale.
    if (node_is_any(node, "FakeQuantize ScaleShift Add Multiply Relu Clamp"))
        for (int i = 0; i < (node_is(node, "Add") ? 2 : 1); i++)
            TRY(pull_codes(editor, node, i));
    return node_is(node, "FakeQuantize") ? split_fake_quantize(editor, node) : OVR_OK;
}

Status lower_quantization(Graph *graph, Error *error) {
    Editor editor = {.graph = graph, .error = error};
    Status status = OVR_OK;
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next) {
        arena_reset(&editor.scratch);
        status = lower_node(&editor, node);
    }
    for (Node *node = graph->first; node; node = node->next)
        node->hints &= ~HINT_UNFOLDED;
    arena_free(&editor.scratch);
    return status;
}
