#include "ops/shape_paths.h"

static void mark_upstream(Graph *graph);

bool node_is_on_shape_path(const Node *node) {
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i].on_shape_path)
            return true;
    return false;
}

static bool *parameter_mark(const Body *body, int index) {
    return &body->graph->parameters[index]->outputs[0].on_shape_path;
}

static bool *result_mark(const Body *body, int index) {
    return &body->graph->results[index]->outputs[0].on_shape_path;
}

// Returns whether this marked anything new.
static bool follow_back_edges(const Body *body, bool all) {
    bool marked = false;
    for (int i = 0; i < body->back_edge_count; i++) {
        const BackEdge *edge = &body->back_edges[i];
        if ((all || *parameter_mark(body, edge->parameter)) && !*result_mark(body, edge->result))
            marked = *result_mark(body, edge->result) = true;
    }
    return marked;
}

// A chain of back edges takes a round through the body for each, so a long one counts as all.
static void mark_through_body(Node *node, const Body *body) {
    enum { MOST_ROUNDS = 16 };
    int rounds = 0;
    for (int i = 0; i < body->output_count; i++)
        if (node->outputs[body->outputs[i].outer].on_shape_path)
            *result_mark(body, body->outputs[i].inner) = true;
    do
        mark_upstream(body->graph);
    while (follow_back_edges(body, ++rounds >= MOST_ROUNDS));
    for (int i = 0; i < body->input_count; i++)
        if (*parameter_mark(body, body->inputs[i].inner))
            node->inputs[body->inputs[i].outer]->on_shape_path = true;
}

static void mark_upstream(Graph *graph) {
    for (Node *node = graph->last; node; node = node->previous) {
        const bool passes_elements_on = node->body_count == 0 && node_is_on_shape_path(node) &&
                                        !(node->op->flags & OP_READS_SHAPE);
        for (int i = 0; i < node->input_count; i++)
            if (passes_elements_on || node_takes_shape_at(node, i))
                node->inputs[i]->on_shape_path = true;
        for (int i = 0; i < node->body_count; i++)
            mark_through_body(node, &node->bodies[i]);
    }
}

static void clear_marks(Graph *graph) {
    for (Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->output_count; i++)
            node->outputs[i].on_shape_path = false;
        for (int i = 0; i < node->body_count; i++)
            clear_marks(node->bodies[i].graph);
    }
}

void mark_shape_paths(Graph *graph) {
    clear_marks(graph);
    mark_upstream(graph);
}
