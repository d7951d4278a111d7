// Copying nodes and whole graphs.
#include "core/graph.h"

static void copy_outputs(Node *node, const Node *original) {
    for (int i = 0; i < node->output_count; i++) {
        const int id = node->outputs[i].id;
        node->outputs[i] = original->outputs[i];
        node->outputs[i].id = id;
        node->outputs[i].producer = node;
        node->outputs[i].uses = NULL;
    }
}

Status graph_append_copy(Graph *graph, const Node *original, Node **copy, Error *error) {
    Node *node = graph_insert(graph, NULL, original->output_count);
    REQUIRE_MEMORY(node, error);
    node->op = original->op;
    node->attrs = original->attrs;
    node->name = original->name;
    node->line = original->line;
    node->hints = original->hints;
    node->spelling = original->spelling;
    node->in_epilogue = original->in_epilogue;
    copy_outputs(node, original);
    *copy = node;
    if (original->body_count == 0)
        return OVR_OK;

    node->bodies = arena_copy(graph->arena, original->bodies, original->body_count, sizeof(Body));
    REQUIRE_MEMORY(node->bodies, error);
    node->body_count = original->body_count;
    for (int i = 0; i < node->body_count; i++)
        TRY(graph_clone(original->bodies[i].graph, graph->arena, &node->bodies[i].graph, error));
    return OVR_OK;
}

static Status copy_nodes(const Graph *graph, Graph *clone, Arena *scratch, Error *error) {
    Node **copies = ARENA_NEW(scratch, Node *, graph->node_ids);
    REQUIRE_MEMORY(copies, error);
    for (const Node *node = graph->first; node; node = node->next) {
        Value **inputs = ARENA_NEW(scratch, Value *, node->input_count);
        REQUIRE_MEMORY(inputs, error);
        for (int i = 0; i < node->input_count; i++)
            inputs[i] = &copies[node->inputs[i]->producer->id]->outputs[node->inputs[i]->index];
        TRY(graph_append_copy(clone, node, &copies[node->id], error));
        TRY(node_set_inputs(clone, copies[node->id], inputs, node->input_count, error));
    }
    for (int i = 0; i < graph->parameter_count; i++)
        TRY(graph_register_parameter(clone, copies[graph->parameters[i]->id], error));
    for (int i = 0; i < graph->result_count; i++)
        TRY(graph_register_result(clone, copies[graph->results[i]->id], error));
    return OVR_OK;
}

static Status fill(Graph *clone, const Graph *graph, Error *error) {
    clone->spare_work = graph->spare_work;
    Arena scratch = {0};
    const Status status = copy_nodes(graph, clone, &scratch, error);
    arena_free(&scratch);
    return status;
}

Status graph_draft(const Graph *graph, Arena *arena, Arena *node_arena, Graph **draft,
                   Error *error) {
    *draft = graph_create(arena);
    REQUIRE_MEMORY(*draft, error);
    (*draft)->node_arena = node_arena;
    return fill(*draft, graph, error);
}

Status graph_clone(const Graph *graph, Arena *arena, Graph **clone, Error *error) {
    return graph_draft(graph, arena, arena, clone, error);
}

Status graph_settle(Graph *graph, Error *error) {
    const Graph draft = *graph;
    if (draft.node_arena == draft.arena)
        return OVR_OK;
    *graph = (Graph){draft.arena, draft.arena};
    TRY(fill(graph, &draft, error));
    arena_give_back(draft.node_arena);
    return OVR_OK;
}
