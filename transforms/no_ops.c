#include "transforms/passes.h"
#include "transforms/support.h"

#include <stdio.h>

static bool changes_nothing(const Node *node) {
    if (node->input_count == 0 || node->output_count != 1)
        return false;
    const Value *in = node->inputs[0];
    const Value *out = &node->outputs[0];
    if (node_is(node, "Identity"))
        return true;
    if (node_is(node, "Convert")) // a narrow float is held wider, so converting it rounds
        return in->type == out->type && type_computed_in(in->type, OVR_F32) == in->type;
    if (!node_has_known_operands(node)) // a run may yet have to refuse it
        return false;
    return shape_is_static(&in->shape) && shape_equal(&in->shape, &out->shape) &&
           (node_only_reshapes(node) || node_is_any(node, "Broadcast Tile"));
}

// The second input only names a type, and would otherwise keep a constant from folding.
static Status spell_as_convert(Graph *graph, Node *node, Error *error) {
    char text[64];
    snprintf(text, sizeof text, "Convert destination_type=%s", type_name(node->outputs[0].type));
    return node_rewrite(graph, node, text, node->inputs, 1, error);
}

Status remove_no_ops(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next) {
        if (node_is(node, "ConvertLike"))
            TRY(spell_as_convert(graph, node, error));
        if (changes_nothing(node))
            node_bypass(graph, node, node->inputs[0]);
    }
    return OVR_OK;
}
