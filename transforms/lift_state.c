#include "transforms/lift_state.h"

#include "ops/call.h"
#include "ops/control.h"
#include "ops/infer.h"
#include "transforms/passes.h"
#include "transforms/support.h"

#include <string.h>

enum { MOST_LIFTS = 256 }; // each takes time in proportion to the whole graph

typedef struct {
    const Graph *outermost;
    int lifts;
    Error *error;
} Lifter;

// One variable, on its way out of one of the bodies of `owner`.
typedef struct {
    Graph *graph;
    Node *owner;
    int body;
    Node *reader, *writer; // in that body; there may be no writer
} Lift;

// NULL stands for any variable.
static bool accesses(const Node *node, const char *ops, const char *id) {
    return node_is_any(node, ops) && (!id || strcmp(node_variable_id(node), id) == 0);
}

static Node *find_access(const Graph *graph, const char *op, const char *id) {
    Node *node = graph->first;
    while (node && !accesses(node, op, id))
        node = node->next;
    return node;
}

static int count_accesses(const Graph *graph, const char *id) {
    int count = 0;
    for (const Node *node = graph->first; node; node = node->next) {
        count += accesses(node, "ReadValue Assign", id);
        for (int i = 0; i < node->body_count; i++)
            count += count_accesses(node->bodies[i].graph, id);
    }
    return count;
}

// The array may be shared with the graph as it was read, so this makes a new one.
static void *appended(Arena *arena, const void *items, int count, const void *item, size_t size) {
    char *longer = arena_alloc(arena, count + 1, size);
    if (longer && count)
        memcpy(longer, items, count * size);
    if (longer)
        memcpy(longer + count * size, item, size);
    return longer;
}

static Status copy_access(const Lift *lift, const Node *access, Node *before, Value *input,
                          Node **copy, Error *error) {
    TRY(graph_append_copy(lift->graph, access, copy, error));
    graph_move_before(lift->graph, *copy, before);
    TRY(node_set_inputs(lift->graph, *copy, &input, input != NULL, error));
    return node_infer(lift->graph, *copy, error);
}

static Status read_outside(const Lift *lift, Node **reader, Error *error) {
    Value *initial = NULL;
    if (lift->reader->input_count) {
        if (!lift->reader->inputs[0]->data)
            TRY(fold_constants(lift->owner->bodies[lift->body].graph, error));
        const Value *inner = lift->reader->inputs[0];
        const Tensor elements = value_tensor(inner);
        if (!elements.data)
            return UNSUPPORTED(error, "a variable inside a body needs a constant initial value");
        TRY(graph_add_constant(lift->graph, lift->owner, inner->type, &elements, &initial, error));
    }
    return copy_access(lift, lift->reader, lift->owner, initial, reader, error);
}

// Gives a body a parameter for the old value and a result for the new, as its owner's next ports.
static Status thread_through(const Lift *lift, Body *body, const Value *old, Error *error) {
    Graph *graph = body->graph;
    const PortMap input = {lift->owner->input_count, graph->parameter_count};
    const PortMap output = {lift->owner->output_count, graph->result_count};
    const BackEdge edge = {output.inner, input.inner};
    body->inputs = appended(graph->arena, body->inputs, body->input_count++, &input, sizeof input);
    body->outputs =
        appended(graph->arena, body->outputs, body->output_count++, &output, sizeof output);
    REQUIRE_MEMORY(body->inputs && body->outputs, error);
    if (!node_is(lift->owner, "If")) {
        body->back_edges =
            appended(graph->arena, body->back_edges, body->back_edge_count++, &edge, sizeof edge);
        REQUIRE_MEMORY(body->back_edges, error);
    }
    Node *parameter, *result;
    TRY(graph_add_parameter(graph, old->type, &old->shape, &parameter, error));
    if (parameter != graph->first)
        graph_move_before(graph, parameter, graph->first);
    TRY(graph_add_result(graph, &parameter->outputs[0], &result, error));
    if (body != &lift->owner->bodies[lift->body])
        return OVR_OK;
    value_replace_uses(&lift->reader->outputs[0], &parameter->outputs[0]);
    graph_prune(graph, lift->reader);
    if (lift->writer) {
        node_replace_input(result, 0, lift->writer->inputs[0]);
        value_replace_uses(&lift->writer->outputs[0], lift->writer->inputs[0]);
        graph_remove(graph, lift->writer);
    }
    return OVR_OK;
}

// Replaces the owner with one that has another input and another output.
static Status widen_owner(Lift *lift, Value *input, Error *error) {
    Node *old = lift->owner;
    const NodeSpec spec = {
        .name = old->name,
        .line = old->line,
        .spelling = old->spelling,
        .inputs = appended(lift->graph->arena, old->inputs, old->input_count, &input, sizeof input),
        .input_count = old->input_count + 1,
        .output_count = old->output_count + 1,
        .bodies = old->bodies,
        .body_count = old->body_count,
        .before = old};
    REQUIRE_MEMORY(spec.inputs, error);
    TRY(graph_add_node(lift->graph, &spec, &lift->owner, error));
    for (int i = 0; i < old->output_count; i++) {
        lift->owner->outputs[i].names = old->outputs[i].names;
        lift->owner->outputs[i].name_count = old->outputs[i].name_count;
        value_replace_uses(&old->outputs[i], &lift->owner->outputs[i]);
    }
    graph_remove(lift->graph, old);
    return OVR_OK;
}

static Status lift_variable(Lifter *lifter, Lift *lift) {
    Error *error = lifter->error;
    const char *id = node_variable_id(lift->reader);
    lift->writer = find_access(lift->owner->bodies[lift->body].graph, "Assign", id);
    if (++lifter->lifts > MOST_LIFTS)
        return UNSUPPORTED(error, "bodies hold more than %d variables", MOST_LIFTS);
    if (count_accesses(lifter->outermost, id) > 1 + (lift->writer != NULL))
        return UNSUPPORTED(error, "a variable inside a body can be read and assigned only once");
    Node *reader, *writer;
    TRY(read_outside(lift, &reader, error));
    for (int i = 0; i < lift->owner->body_count; i++)
        TRY(thread_through(lift, &lift->owner->bodies[i], &reader->outputs[0], error));
    TRY(widen_owner(lift, &reader->outputs[0], error));
    Value *last = &lift->owner->outputs[lift->owner->output_count - 1];
    return lift->writer ? copy_access(lift, lift->writer, lift->owner->next, last, &writer, error)
                        : OVR_OK;
}

static Status lift_from_bodies(Lifter *lifter, Graph *graph) {
    Lift lift = {graph};
    for (lift.owner = graph->first; lift.owner; lift.owner = lift.owner->next) {
        for (lift.body = 0; lift.body < lift.owner->body_count; lift.body++) {
            Graph *body = lift.owner->bodies[lift.body].graph;
            TRY(lift_from_bodies(lifter, body));
            while ((lift.reader = find_access(body, "ReadValue", NULL)))
                TRY(node_blame(lift.reader, lift_variable(lifter, &lift), lifter->error));
            const Node *writer = find_access(body, "Assign", NULL);
            if (writer)
                return node_blame(writer,
                                  UNSUPPORTED(lifter->error, "its body does not read the variable"),
                                  lifter->error);
        }
    }
    return OVR_OK;
}

Status lift_state(Graph *graph, Error *error) {
    return lift_from_bodies(&(Lifter){graph, .error = error}, graph);
}
