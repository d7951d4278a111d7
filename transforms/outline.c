#include "transforms/outline.h"

#include "ops/builder.h"

typedef struct {
    Graph *graph;
    Body *body;       // being filled, or NULL between runs
    Node *first;      // of the run
    Value **inner;    // by outer value id: its counterpart in the body
    Graph **owner;    // by outer value id: the body that `inner` refers to
    Value **operands; // of the Call
    bool *is_moved;   // by node id
    int old_node_ids;
    Arena scratch;
    Error *error;
} Outliner;

static Status append_map(Outliner *outliner, const PortMap **maps, int *count) {
    PortMap *grown = arena_grow(outliner->graph->arena, (PortMap *)*maps, *count, sizeof *grown);
    REQUIRE_MEMORY(grown, outliner->error);
    grown[*count] = (PortMap){.outer = *count, .inner = *count};
    *maps = grown;
    ++*count;
    return OVR_OK;
}

static Status append_value(Outliner *outliner, Value ***values, int count, Value *value) {
    *values = arena_grow(&outliner->scratch, *values, count, sizeof(Value *));
    REQUIRE_MEMORY(*values, outliner->error);
    (*values)[count] = value;
    return OVR_OK;
}

static Status import_value(Outliner *outliner, Value *value, Value **inner) {
    Body *body = outliner->body;
    // The outputs of earlier Calls are newer than the tables, and get a parameter for each use.
    const bool is_tabled = value->producer->id < outliner->old_node_ids;
    if (is_tabled && outliner->owner[value->id] == body->graph) {
        *inner = outliner->inner[value->id];
        return OVR_OK;
    }
    Node *node;
    if (value_is_constant(value)) {
        TRY(graph_append_copy(body->graph, value->producer, &node, outliner->error));
    } else {
        TRY(graph_add_parameter(body->graph, value->type, &value->shape, &node, outliner->error));
        TRY(append_value(outliner, &outliner->operands, body->input_count, value));
        TRY(append_map(outliner, &body->inputs, &body->input_count));
    }
    *inner = &node->outputs[0];
    if (is_tabled) {
        outliner->inner[value->id] = *inner;
        outliner->owner[value->id] = body->graph;
    }
    return OVR_OK;
}

static Status move_node(Outliner *outliner, Node *node) {
    Arena *arena = outliner->graph->arena;
    if (!outliner->body) {
        outliner->body = ARENA_NEW(arena, Body, 1);
        REQUIRE_MEMORY(outliner->body, outliner->error);
        *outliner->body = body_of(graph_create(arena));
        outliner->first = node;
    }
    Graph *inside = outliner->body->graph;
    Value **inputs = ARENA_NEW(&outliner->scratch, Value *, node->input_count);
    REQUIRE_MEMORY(inside && inputs, outliner->error);
    for (int i = 0; i < node->input_count; i++)
        TRY(import_value(outliner, node->inputs[i], &inputs[i]));
    Node *copy;
    TRY(graph_append_copy(inside, node, &copy, outliner->error));
    for (int i = 0; i < node->output_count; i++) {
        outliner->inner[node->outputs[i].id] = &copy->outputs[i];
        outliner->owner[node->outputs[i].id] = inside;
    }
    outliner->is_moved[node->id] = true;
    return node_set_inputs(inside, copy, inputs, node->input_count, outliner->error);
}

static bool escapes(const Outliner *outliner, const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (!outliner->is_moved[use->node->id])
            return true;
    return false;
}

static Status export_values(Outliner *outliner, const Node *end, Value ***exported) {
    Body *body = outliner->body;
    for (Node *node = outliner->first; node != end; node = node->next) {
        for (int i = 0; outliner->is_moved[node->id] && i < node->output_count; i++) {
            Value *value = &node->outputs[i];
            Node *result;
            if (!escapes(outliner, value))
                continue;
            TRY(graph_add_result(body->graph, outliner->inner[value->id], &result,
                                 outliner->error));
            TRY(append_value(outliner, exported, body->output_count, value));
            TRY(append_map(outliner, &body->outputs, &body->output_count));
        }
    }
    return OVR_OK;
}

// Replaces the run, which ends before `end`, with its Call.
static Status close_run(Outliner *outliner, Node *end) {
    Value **exported = NULL;
    TRY(export_values(outliner, end, &exported));
    const NodeSpec spec = {.name = outliner->first->name,
                           .spelling = {.type = "Call"},
                           .inputs = outliner->operands,
                           .input_count = outliner->body->input_count,
                           .output_count = outliner->body->output_count,
                           .bodies = outliner->body,
                           .body_count = 1,
                           .before = end};
    Node *call;
    TRY(graph_add_node(outliner->graph, &spec, &call, outliner->error));
    for (int i = 0; exported && i < call->output_count; i++)
        value_replace_uses(exported[i], &call->outputs[i]);
    for (Node *node = outliner->first; node != call; node = node->next)
        if (outliner->is_moved[node->id])
            graph_remove(outliner->graph, node);
    outliner->body = NULL;
    return OVR_OK;
}

static Status outline(Outliner *outliner, NodeFilter *stays, const void *context) {
    Graph *graph = outliner->graph;
    outliner->inner = ARENA_NEW(&outliner->scratch, Value *, graph->value_ids);
    outliner->owner = ARENA_NEW(&outliner->scratch, Graph *, graph->value_ids);
    outliner->is_moved = ARENA_NEW(&outliner->scratch, bool, graph->node_ids);
    REQUIRE_MEMORY(outliner->inner && outliner->owner && outliner->is_moved, outliner->error);
    for (Node *node = graph->first; node; node = node->next) {
        if (!node->op->infer) // a parameter or a constant, which need not end a run
            continue;
        if (node_can_be_outlined(node) && !stays(context, node))
            TRY(move_node(outliner, node));
        else if (outliner->body)
            TRY(close_run(outliner, node));
    }
    return outliner->body ? close_run(outliner, NULL) : OVR_OK;
}

Status outline_nodes(Graph *graph, NodeFilter *stays, const void *context, Error *error) {
    Outliner outliner = {.graph = graph, .old_node_ids = graph->node_ids, .error = error};
    const Status status = outline(&outliner, stays, context);
    arena_free(&outliner.scratch);
    return status;
}
