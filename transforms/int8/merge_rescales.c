// Scales, shifts, clamps and sums are all read as Rescales. Two in a row make one, if either is.
#include "ops/codes.h"
#include "ops/elementwise.h"
#include "ops/fused.h"
#include "transforms/int8/passes.h"
#include "transforms/int8/rescale.h"

#include <math.h>

enum { LONGEST_EPILOGUE = 4 };

// The product that leads to this value through Rescales and activations, and to nothing else.
static Node *product_behind(const Value *value) {
    for (int i = 0; i < LONGEST_EPILOGUE && value_sole_consumer(value); i++) {
        Node *node = value->producer;
        if (node_is_any(node, "IntegerConvolution IntegerMatMul"))
            return node;
        if (!node_is(node, "Rescale") || node->input_count > RESCALE_Y)
            break;
        value = node->inputs[RESCALE_X];
    }
    return NULL;
}

static Status read_scale_shift(Editor *editor, const Node *node, Rescale *rescale) {
    const int axis =
        axis_from_start(((const ScaleShiftAttrs *)node->attrs)->axis, node->outputs[0].shape.rank);
    TRY(rescale_start(editor, node->inputs[0], axis, node->inputs[1]->shape.dims[0],
                      node->outputs[0].type, rescale));
    for (int64_t i = 0; i < rescale->count; i++)
        rescale->factors[i] = (Factors){node->input_count > 2 ? constant_at(node->inputs[2], i) : 1,
                                        constant_at(node->inputs[1], i)};
    return OVR_OK;
}

static Status read_arithmetic(Editor *editor, const Node *node, Rescale *rescale) {
    Value *const *inputs = node->inputs;
    const bool adds = node_is(node, "Add");
    const int first =
        value_is_constant(inputs[0]) || (!product_behind(inputs[0]) && product_behind(inputs[1]));
    const int axis = constant_axis(inputs[!first], &inputs[first]->shape);
    if (((const ElementwiseAttrs *)node->attrs)->broadcast == AUTO_BROADCAST_PDPD)
        return OVR_OK;
    if (axis != NO_SINGLE_AXIS) {
        TRY(rescale_start(editor, inputs[first], axis, extent_along(inputs[first], axis),
                          node->outputs[0].type, rescale));
        for (int64_t i = 0; i < rescale->count; i++)
            *(adds ? &rescale->factors[i].shift : &rescale->factors[i].scale) =
                constant_at(inputs[!first], i);
    } else if (adds && shape_equal(&inputs[0]->shape, &inputs[1]->shape)) {
        TRY(rescale_start(editor, inputs[first], EVERY_AXIS, 1, node->outputs[0].type, rescale));
        rescale->y = inputs[!first];
        rescale->factors->y_scale = 1;
    }
    return OVR_OK;
}

// Leaves x NULL if the node is nothing like a Rescale.
static Status read_as_rescale(Editor *editor, const Node *node, Rescale *rescale) {
    rescale->x = NULL;
    if (node_is(node, "Rescale"))
        return rescale_read(editor, node, rescale);
    if (node->output_count != 1 || !is_fusable_type(node->outputs[0].type) ||
        node->outputs[0].shape.rank == DYNAMIC)
        return OVR_OK;
    if (node_is(node, "ScaleShift"))
        return read_scale_shift(editor, node, rescale);
    if (node_is_any(node, "Add Multiply"))
        return read_arithmetic(editor, node, rescale);
    if (!node_is_any(node, "Relu Clamp"))
        return OVR_OK;
    const ClampAttrs *bounds = node_is(node, "Clamp") ? node->attrs : &(ClampAttrs){0, INFINITY};
    TRY(rescale_start(editor, node->inputs[0], EVERY_AXIS, 1, node->outputs[0].type, rescale));
    rescale->low = bounds->min;
    rescale->high = bounds->max;
    return OVR_OK;
}

// What the outer Rescale gives for a bound of the inner one.
static double map_bound(const Rescale *outer, Factors factors, double bound) {
    const double mapped =
        fmin(fmax(bound * factors.scale + factors.shift, outer->low), outer->high);
    return outer->type == OVR_U8 ? rint(mapped) : mapped;
}

// The inner clamp moves to the outside if it ends up the same for every channel.
static bool merge_bounds(const Rescale *outer, const Rescale *inner, Rescale *merged) {
    if (isinf(inner->low) && isinf(inner->high))
        return inner->low < inner->high;
    for (int64_t i = 0, seen = 0; i < outer->count; i++) {
        const Factors factors = outer->factors[i];
        if (factors.scale == 0 && factors.shift == 0 && outer->low == 0 && inner->low <= 0 &&
            (!seen || merged->low == 0)) {
            merged->low = 0; // a dead channel gives 0 under any high bound
            continue;
        }
        const double low = map_bound(outer, factors, inner->low);
        const double high = map_bound(outer, factors, inner->high);
        if (outer->y || !(factors.scale > 0) || (i > 0 && low != merged->low) ||
            (seen++ && high != merged->high))
            return false;
        merged->low = low;
        merged->high = high;
    }
    return !outer->y;
}

// Puts `inner` in place of the outer one's x, or of its y. Leaves x NULL if that cannot be done.
static Status compose(Editor *editor, const Rescale *outer, const Rescale *inner, bool is_y,
                      Rescale *merged) {
    merged->x = NULL;
    if ((outer->y && inner->y) ||
        (outer->count > 1 && inner->count > 1 && outer->axis != inner->axis))
        return OVR_OK;
    const Rescale *longer = outer->count > inner->count ? outer : inner;
    TRY(rescale_start(editor, is_y ? outer->x : inner->x, longer->axis, longer->count, outer->type,
                      merged));
    merged->y = is_y ? inner->x : inner->y ? inner->y : outer->y;
    merged->low = outer->low;
    merged->high = outer->high;
    bool is_sound = merge_bounds(outer, inner, merged);
    for (int64_t i = 0; i < merged->count; i++) {
        const Factors o = factors_at(outer, i);
        const Factors n = factors_at(inner, i);
        const Factors m =
            is_y ? (Factors){o.scale, o.shift + o.y_scale * n.shift, o.y_scale * n.scale}
                 : (Factors){o.scale * n.scale, o.shift + o.scale * n.shift,
                             inner->y ? o.scale * n.y_scale : o.y_scale};
        merged->factors[i] = m;
        is_sound = is_sound && isfinite((float)m.scale + (float)m.shift + (float)m.y_scale);
    }
    merged->x = is_sound ? merged->x : NULL;
    return OVR_OK;
}

// Merges the producer of x, or of y, into the node if it can.
static Status merge_input(Editor *editor, Node *node, bool is_y, bool *has_merged) {
    Rescale outer;
    Rescale inner;
    Rescale merged;
    arena_reset(&editor->scratch);
    TRY(read_as_rescale(editor, node, &outer));
    const Value *input = !outer.x ? NULL : is_y ? outer.y : outer.x;
    if (!input || !type_is_float(input->type))
        return OVR_OK;
    const Node *producer = input->producer;
    // Codes are cheaper to read again than floats.
    if (!dequantizes(producer) && (is_y || !value_sole_consumer(input) ||
                                   (!node_is(node, "Rescale") && !node_is(producer, "Rescale"))))
        return OVR_OK;
    TRY(read_as_rescale(editor, producer, &inner));
    if (!inner.x)
        return OVR_OK;
    TRY(compose(editor, &outer, &inner, is_y, &merged));
    *has_merged = *has_merged || merged.x;
    return merged.x ? rescale_replace(editor, node, &merged) : OVR_OK;
}

// So that the product's step finds y ready, and can take the node along.
static void move_product_down(Graph *graph, Node *node) {
    const Node *product = product_behind(node->inputs[RESCALE_X]);
    for (; product && node != product; node = node->inputs[0]->producer)
        graph_move_before(graph, node->inputs[0]->producer, node);
}

// Quantisers put the same grid on both sides of an op that only moves data.
static Status drop_if_idle(Editor *editor, Node *node) {
    const double most_drift = 0.25; // in codes, which is too little to round to another
    if (!node_is(node, "Rescale") || node->input_count > RESCALE_Y ||
        node->outputs[0].type != OVR_U8 || node->inputs[RESCALE_X]->type != OVR_U8)
        return OVR_OK;
    Rescale rescale;
    TRY(rescale_read(editor, node, &rescale));
    const Factors factors = *rescale.factors;
    if (rescale.count == 1 && rescale.low == 0 && rescale.high == UINT8_MAX &&
        fabs(factors.scale - 1) * UINT8_MAX + fabs(factors.shift) < most_drift)
        node_bypass(editor->graph, node, rescale.x);
    return OVR_OK;
}

static Status merge_into(Editor *editor, Node *node) {
    if (node_is(node, "ShapeOf") && dequantizes(node->inputs[0]->producer))
        return node_replace_inputs(editor->graph, node, node->inputs[0]->producer->inputs, 1,
                                   editor->error);
    for (bool has_merged = true; has_merged;) {
        has_merged = false;
        TRY(merge_input(editor, node, false, &has_merged));
        TRY(merge_input(editor, node, true, &has_merged));
    }
    return drop_if_idle(editor, node);
}

Status merge_rescales(Graph *graph, Error *error) {
    Editor editor = {.graph = graph, .error = error};
    Status status = OVR_OK;
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next)
        status = merge_into(&editor, node);
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next)
        if (node_is(node, "Rescale") && node->input_count > RESCALE_Y)
            move_product_down(graph, node);
    arena_free(&editor.scratch);
    return status;
}
