#include "transforms/int8/rescale.h"

#include "core/text.h"
#include "ops/codes.h"
#include "ops/infer.h"
#include "ops/movement.h"
#include "ops/rearrangement.h"

#include <math.h>

Status rescale_start(Editor *editor, Value *x, int axis, int64_t count, ElementType type,
                     Rescale *rescale) {
    *rescale = (Rescale){.x = x,
                         .axis = axis,
                         .count = count,
                         .factors = ARENA_NEW(&editor->scratch, Factors, count),
                         .low = type == OVR_U8 ? 0 : -INFINITY,
                         .high = type == OVR_U8 ? UINT8_MAX : INFINITY,
                         .type = type};
    REQUIRE_MEMORY(rescale->factors, editor->error);
    for (int64_t i = 0; i < count; i++)
        rescale->factors[i].scale = 1;
    return OVR_OK;
}

Status rescale_read(Editor *editor, const Node *node, Rescale *rescale) {
    const RescaleAttrs *attrs = node->attrs;
    const int64_t count = node->inputs[RESCALE_SCALE]->shape.dims[0];
    TRY(rescale_start(editor, node->inputs[RESCALE_X], count > 1 ? attrs->axis : EVERY_AXIS, count,
                      attrs->type, rescale));
    rescale->y = node->input_count > RESCALE_Y ? node->inputs[RESCALE_Y] : NULL;
    rescale->low = attrs->low;
    rescale->high = attrs->high;
    const float *scales = node->inputs[RESCALE_SCALE]->data;
    const float *shifts = node->inputs[RESCALE_SHIFT]->data;
    const float *y_scales = rescale->y ? node->inputs[RESCALE_Y_SCALE]->data : NULL;
    for (int64_t i = 0; i < count; i++)
        rescale->factors[i] = (Factors){scales[i], shifts[i], y_scales ? y_scales[i] : 0};
    return OVR_OK;
}

static int64_t distinct_count(const Rescale *rescale) {
    const Factors *first = rescale->factors;
    for (const Factors *other = first; other < first + rescale->count; other++)
        if (other->scale != first->scale || other->shift != first->shift ||
            other->y_scale != first->y_scale)
            return rescale->count;
    return 1;
}

static Status add_inputs(Editor *editor, Node *before, const Rescale *rescale, Value **inputs) {
    static const int VECTORS[] = {RESCALE_SCALE, RESCALE_SHIFT, RESCALE_Y_SCALE};
    const int64_t count = distinct_count(rescale);
    inputs[RESCALE_X] = rescale->x;
    inputs[RESCALE_Y] = rescale->y;
    for (int v = 0; v < COUNT_OF(VECTORS) - !rescale->y; v++) {
        Tensor vector;
        TRY(add_blank_constant(editor->graph, before, OVR_F32, SHAPE(count), &vector,
                               &inputs[VECTORS[v]], editor->error));
        for (int64_t i = 0; i < count; i++) {
            const Factors *factors = &rescale->factors[i];
            ((float *)vector.data)[i] =
                (float)(double[]){factors->scale, factors->shift, factors->y_scale}[v];
        }
    }
    return OVR_OK;
}

static RescaleAttrs attrs_of(const Rescale *rescale) {
    return (RescaleAttrs){(int)max_i64(rescale->axis, 0), (float)rescale->low, (float)rescale->high,
                          rescale->type};
}

Status rescale_add(Editor *editor, Node *before, const Rescale *rescale, Value **result) {
    Value *inputs[RESCALE_INPUTS];
    Node *node;
    const RescaleAttrs attrs = attrs_of(rescale);
    TRY(add_inputs(editor, before, rescale, inputs));
    TRY(add_op_with_attrs(editor->graph, before, "Rescale", &attrs, inputs,
                          rescale->y ? RESCALE_INPUTS : RESCALE_Y, &node, editor->error));
    *result = node->outputs;
    return OVR_OK;
}

Status rescale_replace(Editor *editor, Node *node, const Rescale *rescale) {
    Value *inputs[RESCALE_INPUTS];
    TRY(add_inputs(editor, node, rescale, inputs));
    TRY(node_rewrite(editor->graph, node, "Rescale", inputs,
                     rescale->y ? RESCALE_INPUTS : RESCALE_Y, editor->error));
    *(RescaleAttrs *)node->attrs = attrs_of(rescale);
    return OVR_OK;
}

Status name_as_part(Editor *editor, const Value *value, const Node *layer) {
    const char *name = arena_printf(editor->graph->arena, "%s/part", layer->name);
    REQUIRE_MEMORY(name, editor->error);
    value->producer->name = name;
    return OVR_OK;
}

bool dequantizes(const Node *node) {
    const RescaleAttrs *attrs = node->attrs;
    return node_is(node, "Rescale") && node->input_count == RESCALE_Y &&
           node->inputs[RESCALE_X]->type == OVR_U8 && isinf(attrs->low) && isinf(attrs->high);
}

bool moves_codes(const Node *node) {
    if (node_is(node, "MaxPool"))
        return node->output_count == 1 || !node->outputs[1].uses;
    if (node_is(node, "Pad"))
        return ((const PadAttrs *)node->attrs)->mode != PAD_CONSTANT;
    return node_only_reshapes(node) || op_is_rearrangement(node->op) || node_is(node, "Concat");
}

int operands_axis(const Node *node, int first) {
    const Shape *shape = &node->inputs[0]->shape;
    int axis = EVERY_AXIS;
    for (int i = first; i < node->input_count; i++) {
        const int own = constant_axis(node->inputs[i], shape);
        if (own == NO_SINGLE_AXIS || (own >= 0 && axis >= 0 && own != axis))
            return NO_SINGLE_AXIS;
        axis = (int)max_i64(axis, own);
    }
    return axis;
}
