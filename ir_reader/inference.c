// Inference for a graph that has just been read.
#include "ir_reader/build.h"
#include "ops/infer.h"
#include "ops/shape_paths.h"

// A float input with more elements than this is data, not a list of sizes or scales.
enum { MOST_SIZES = 2 * MAX_RANK };

static bool is_narrow_float(ElementType type) {
    return type_is_float(type) && type_bits(type) < 32;
}

static bool may_round_to_narrow_float(const Node *node) {
    const char *name = spelling_find(&node->spelling, "destination_type");
    ElementType type;
    if (node_is(node, "Convert"))
        return name && type_from_name(name, &type) && is_narrow_float(type);
    return node_is(node, "ConvertLike");
}

static bool is_data_input(const Node *node) {
    if (!node_is(node, "Parameter") || !type_is_float(node->outputs[0].type))
        return false;
    const int64_t count = shape_count(&node->outputs[0].shape);
    return count == DYNAMIC || count > MOST_SIZES;
}

// Shape arithmetic is done in f32 whatever the file declares, but a Convert of data rounds even if
// some shape depends on it in the end.
static Status spare_shapes_from_rounding(Graph *graph, const Reading *reading) {
    bool *carries_data = ARENA_NEW(reading->scratch, bool, graph->node_ids);
    REQUIRE_MEMORY(carries_data, reading->error);
    for (Node *node = graph->first; node; node = node->next) {
        const int read_inputs = node_is(node, "ConvertLike") ? 1 : node->input_count;
        carries_data[node->id] = is_data_input(node);
        for (int i = 0; i < read_inputs && !(node->op->flags & OP_READS_SHAPE); i++)
            carries_data[node->id] |= carries_data[node->inputs[i]->producer->id];
        if (!carries_data[node->id] && node_is_on_shape_path(node) &&
            may_round_to_narrow_float(node))
            node->hints |= HINT_NO_ROUNDING;
        for (int i = 0; i < node->body_count; i++)
            TRY(spare_shapes_from_rounding(node->bodies[i].graph, reading));
    }
    return OVR_OK;
}

Status infer_network(const Network *network, Graph *graph, const Reading *reading) {
    mark_shape_paths(graph);
    TRY(spare_shapes_from_rounding(graph, reading));
    for (int i = 0; i < network->order_count; i++)
        TRY(node_infer(graph, network->order[i]->node, reading->error));
    return OVR_OK;
}
