// From f16 and bf16 to f32.
#include "ops/builder.h"
#include "ops/infer.h"
#include "transforms/compress.h"

#include <string.h>

// Only an input, or a Convert that is there to round, still gives halves. What follows gets f32.
static Status widen_output(Graph *graph, Value *value, Error *error) {
    Node *convert = NULL;
    for (Use *use = value->uses, *next; use; use = next) {
        next = use->next;
        if (node_is(use->node, "Convert") || node_is(use->node, "Result"))
            continue;
        if (!convert)
            TRY(graph_add_convert(graph, value->producer->next, value, OVR_F32, &convert, error));
        node_replace_input(use->node, use->input, &convert->outputs[0]);
    }
    return OVR_OK;
}

static bool names_half_type(const Attribute *attribute) {
    ElementType type;
    return strstr(attribute->name, "_type") && type_from_name(attribute->value, &type) &&
           type_is_half(type);
}

// For Convert, Range, ReadValue and others that are told their type.
static Status widen_type_attributes(Graph *graph, Node *node, Error *error) {
    Spelling spelling = node->spelling;
    Attribute *attributes = NULL;
    for (int i = 0; i < spelling.attribute_count; i++) {
        if (!names_half_type(&spelling.attributes[i]))
            continue;
        spelling.attributes = attributes = arena_copy(graph->arena, spelling.attributes,
                                                      spelling.attribute_count, sizeof(Attribute));
        REQUIRE_MEMORY(attributes, error);
        attributes[i].value = "f32";
    }
    return attributes ? node_respell(graph, node, &spelling, error) : OVR_OK;
}

static bool rounds_data(const Node *node) {
    return node_is(node, "Convert") && !(node->hints & HINT_NO_ROUNDING) &&
           type_bits(node->inputs[0]->type) > 8;
}

static Status drop_idle_convert(Graph *graph, Node *node, Error *error) {
    Value *input = node->inputs[0];
    if (input->type != OVR_F32 || node->outputs[0].type != OVR_F32)
        return OVR_OK;
    node->hints &= ~(HINT_DECOMPRESSION | HINT_NO_ROUNDING);
    if (value_is_constant(input)) {
        const Tensor elements = value_tensor(input);
        node->hints |= input->producer->hints;
        return node_make_constant(graph, node, &elements, error);
    }
    if (node->outputs[0].name_count == 0) {
        value_replace_uses(&node->outputs[0], input);
        graph_prune(graph, node);
    }
    return OVR_OK;
}

static Status restore_output_type(Graph *graph, Node *result, Error *error) {
    const ElementType type = result->outputs[0].type;
    if (result->inputs[0]->type == type)
        return OVR_OK;
    Node *convert;
    TRY(graph_add_convert(graph, result, result->inputs[0], type, &convert, error));
    node_replace_input(result, 0, &convert->outputs[0]);
    return OVR_OK;
}

static Status widen_graph(Graph *graph, bool is_body, Error *error);

static Status widen_node(Graph *graph, Node *node, bool is_body, Error *error) {
    const bool is_declared = node_is(node, "Constant") || (is_body && node_is(node, "Parameter"));
    if (is_declared && type_is_half(node->outputs[0].type))
        node->outputs[0].type = OVR_F32;
    if (node->op->infer && !rounds_data(node))
        TRY(widen_type_attributes(graph, node, error));
    for (int i = 0; i < node->body_count; i++)
        TRY(widen_graph(node->bodies[i].graph, true, error));
    if (node_is(node, "Result") && (!is_body || type_is_half(node->inputs[0]->type))) {
        node->outputs[0].type = is_body ? OVR_F32 : node->outputs[0].type;
        return restore_output_type(graph, node, error);
    }
    // A branch that can never be taken has not been inferred. Its types count, but its shapes need
    // not fit.
    const bool was_inferred = node->output_count > 0 && node->outputs[0].type != OVR_UNDEFINED;
    const Status status = node_infer(graph, node, error);
    TRY(was_inferred || status == OVR_NO_MEMORY ? status : OVR_OK);
    for (int i = 0; i < node->output_count; i++)
        if (type_is_half(node->outputs[i].type))
            TRY(widen_output(graph, &node->outputs[i], error));
    return node_is(node, "Convert") ? drop_idle_convert(graph, node, error) : OVR_OK;
}

static Status widen_graph(Graph *graph, bool is_body, Error *error) {
    for (Node *node = graph->first; node; node = node->next)
        TRY(widen_node(graph, node, is_body, error));
    return OVR_OK;
}

Status widen_to_f32(Graph *graph, Error *error) {
    return widen_graph(graph, false, error);
}
