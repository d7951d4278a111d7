#include "core/graph.h"

#include <string.h>

Graph *graph_create(Arena *arena) {
    enum { LEAST_SPARE_WORK = 1 << 27 };
    const Graph graph = {arena, arena, .spare_work = LEAST_SPARE_WORK};
    return arena_copy(arena, &graph, 1, sizeof graph);
}

static void link_node(Graph *graph, Node *node, Node *before) {
    node->next = before;
    node->previous = before ? before->previous : graph->last;
    *(node->previous ? &node->previous->next : &graph->first) = node;
    *(before ? &before->previous : &graph->last) = node;
}

static void unlink_node(Graph *graph, const Node *node) {
    *(node->previous ? &node->previous->next : &graph->first) = node->next;
    *(node->next ? &node->next->previous : &graph->last) = node->previous;
}

Node *graph_insert(Graph *graph, Node *before, int output_count) {
    Node *node = ARENA_NEW(graph->node_arena, Node, 1);
    Value *outputs = ARENA_NEW(graph->node_arena, Value, output_count);
    if (!node || !outputs)
        return NULL;
    *node = (Node){
        .name = "", .id = graph->node_ids++, .outputs = outputs, .output_count = output_count};
    for (int i = 0; i < output_count; i++)
        outputs[i] =
            (Value){.producer = node, .index = i, .id = graph->value_ids++, .shape = UNKNOWN_SHAPE};
    link_node(graph, node, before);
    return node;
}

static Status append_port(Graph *graph, Node ***ports, int *count, Node *node, Error *error) {
    Node **grown = arena_grow(graph->arena, *ports, *count, sizeof(Node *));
    REQUIRE_MEMORY(grown, error);
    grown[(*count)++] = node;
    *ports = grown;
    return OVR_OK;
}

Status graph_register_parameter(Graph *graph, Node *node, Error *error) {
    return append_port(graph, &graph->parameters, &graph->parameter_count, node, error);
}

Status graph_register_result(Graph *graph, Node *node, Error *error) {
    return append_port(graph, &graph->results, &graph->result_count, node, error);
}

static void link_use(Node *node, int input, Value *value) {
    Use *use = &node->input_uses[input];
    *use = (Use){.node = node, .input = input, .next = value->uses, .link = &value->uses};
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
    value->producer->use_count++;
    node->inputs[input] = value;
}

static void unlink_use(const Use *use) {
    use->node->inputs[use->input]->producer->use_count--;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
}

static void unlink_inputs(Node *node) {
    for (int i = 0; i < node->input_count; i++)
        unlink_use(&node->input_uses[i]);
}

void graph_remove(Graph *graph, Node *node) {
    unlink_inputs(node);
    unlink_node(graph, node);
    node->removed = true;
}

void graph_move_before(Graph *graph, Node *node, Node *before) {
    unlink_node(graph, node);
    link_node(graph, node, before);
}

Status node_set_inputs(Graph *graph, Node *node, Value *const *inputs, int count, Error *error) {
    Value **values = ARENA_NEW(graph->node_arena, Value *, count);
    Use *uses = ARENA_NEW(graph->node_arena, Use, count);
    REQUIRE_MEMORY(values && uses, error);
    unlink_inputs(node);
    node->inputs = values;
    node->input_uses = uses;
    node->input_count = count;
    for (int i = 0; i < count; i++)
        link_use(node, i, inputs[i]);
    return OVR_OK;
}

void node_replace_input(Node *node, int input, Value *value) {
    unlink_use(&node->input_uses[input]);
    link_use(node, input, value);
}

void value_replace_uses(Value *old_value, Value *new_value) {
    while (old_value->uses)
        node_replace_input(old_value->uses->node, old_value->uses->input, new_value);
}

void node_interpose(Node *node) {
    Value *source = node->inputs[0];
    value_replace_uses(source, &node->outputs[0]);
    node_replace_input(node, 0, source);
}

Node *value_sole_consumer(const Value *value) {
    return value->uses && !value->uses->next ? value->uses->node : NULL;
}

const char *attributes_find(const Attribute *attributes, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (strcmp(attributes[i].name, name) == 0)
            return attributes[i].value;
    return NULL;
}

const char *spelling_find(const Spelling *spelling, const char *name) {
    return attributes_find(spelling->attributes, spelling->attribute_count, name);
}
