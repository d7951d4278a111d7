#include "devices/gna/passes.h"
#include "devices/gna/unrolling.h"
#include "ops/control.h"
#include "ops/infer.h"
#include "transforms/outline.h"
#include "transforms/support.h"

#include <inttypes.h>

typedef struct {
    Graph *graph;
    Node *loop;
    const Body *body;
    Value **values;  // by the body's value id: its copy in this pass
    Value **results; // by pass, then by the body's result
    Error *error;
} Unroller;

static Status slice_input(const Unroller *unroller, const PortMap *map, int64_t pass,
                          Value **part) {
    Value *whole = unroller->loop->inputs[map->outer];
    Slicing slicing;
    TRY(loop_slicing(map, &whole->shape, &slicing, unroller->error));
    return gna_add_slice(unroller->graph, unroller->loop, whole, slicing.axis,
                         slicing.first + pass * slicing.step, slicing.size, part, unroller->error);
}

static Status feed_pass(const Unroller *unroller, int64_t pass) {
    const Body *body = unroller->body;
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        const BackEdge *edge = body_edge_to(body, map->inner);
        Value **copy = &unroller->values[body->graph->parameters[map->inner]->outputs[0].id];
        *copy = edge && pass
                    ? unroller->results[(pass - 1) * body->graph->result_count + edge->result]
                    : unroller->loop->inputs[map->outer];
        if (map->sliced)
            TRY(slice_input(unroller, map, pass, copy));
    }
    if (body->iteration_parameter < 0)
        return OVR_OK;
    const Value *counter = &body->graph->parameters[body->iteration_parameter]->outputs[0];
    return add_constant_copy(unroller->graph, unroller->loop, counter->type,
                             (Tensor){OVR_I64, counter->shape, &pass},
                             &unroller->values[counter->id], unroller->error);
}

static Status copy_node(const Unroller *unroller, const Node *node) {
    Graph *graph = unroller->graph;
    Value **inputs = ARENA_NEW(graph->arena, Value *, node->input_count);
    REQUIRE_MEMORY(inputs, unroller->error);
    for (int i = 0; i < node->input_count; i++)
        inputs[i] = unroller->values[node->inputs[i]->id];
    Node *copy;
    TRY(graph_append_copy(graph, node, &copy, unroller->error));
    graph_move_before(graph, copy, unroller->loop);
    TRY(node_set_inputs(graph, copy, inputs, node->input_count, unroller->error));
    for (int i = 0; i < node->output_count; i++) {
        copy->outputs[i].name_count = 0;
        unroller->values[node->outputs[i].id] = &copy->outputs[i];
    }
    return copy->op->infer ? node_infer(graph, copy, unroller->error) : OVR_OK;
}

static Status copy_pass(const Unroller *unroller, int64_t pass) {
    const Graph *inner = unroller->body->graph;
    TRY(feed_pass(unroller, pass));
    for (const Node *node = inner->first; node; node = node->next)
        if (!node_is_any(node, "Parameter Result") && (pass == 0 || node->op->infer))
            TRY(copy_node(unroller, node));
    for (int i = 0; i < inner->result_count; i++)
        unroller->results[pass * inner->result_count + i] =
            unroller->values[inner->results[i]->inputs[0]->id];
    return OVR_OK;
}

static Status replace_output(const Unroller *unroller, const PortMap *map, int passes) {
    Graph *graph = unroller->graph;
    Value **parts = ARENA_NEW(graph->arena, Value *, passes);
    const char *text = arena_printf(graph->arena, "Concat axis=%" PRId64, map->axis);
    REQUIRE_MEMORY(parts && text, unroller->error);
    for (int pass = 0; pass < passes; pass++)
        parts[map->sliced && map->stride < 0 ? passes - 1 - pass : pass] =
            unroller->results[pass * unroller->body->graph->result_count + map->inner];
    Node *concat = NULL;
    if (map->sliced)
        TRY(graph_add_op(graph, unroller->loop, text, parts, passes, &concat, unroller->error));
    value_replace_uses(&unroller->loop->outputs[map->outer],
                       concat ? &concat->outputs[0] : parts[passes - 1]);
    return OVR_OK;
}

static bool is_plain(const Body *body) {
    for (const Node *node = body->graph->first; node; node = node->next)
        if (node_is_any(node, "ReadValue Assign") || (node->op->flags & OP_VOLATILE))
            return false;
    for (int i = 0; i < body->output_count; i++)
        if (body->outputs[i].sliced &&
            body->graph->results[body->outputs[i].inner]->inputs[0]->shape.rank < 1)
            return false;
    if (body->condition_result < 0)
        return true;
    const Value *condition = body->graph->results[body->condition_result]->inputs[0];
    return value_is_constant(condition) && shape_count(&condition->shape) == 1 &&
           constant_at(condition, 0) != 0;
}

typedef struct {
    int64_t nodes, elements;
} Size;

// With its bodies, which are copied too.
static void add_size(const Graph *graph, Size *size) {
    size->nodes += graph->node_ids;
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; node_can_be_outlined(node) && i < node->output_count; i++)
            size->elements += clamp_i64(shape_count(&node->outputs[i].shape), 0, GNA_MOST_LENGTH);
        for (int i = 0; i < node->body_count; i++)
            add_size(node->bodies[i].graph, size);
    }
}

static bool is_affordable(const Graph *graph, const Body *body, int64_t passes) {
    enum { WORK_PER_ELEMENT = 8 }; // about, for the wires and weights that lowering makes
    Size size = {1, 1};
    add_size(body->graph, &size);
    return passes <= (GNA_MOST_UNROLLED_NODES - graph->node_ids) / size.nodes &&
           passes <= graph->spare_work / WORK_PER_ELEMENT / size.elements;
}

static Status unroll(Graph *graph, Node *loop, Error *error) {
    const Body *body = &loop->bodies[0];
    Tensor *inputs = ARENA_NEW(graph->arena, Tensor, loop->input_count);
    REQUIRE_MEMORY(inputs, error);
    for (int i = 0; i < loop->input_count; i++)
        inputs[i] = value_tensor(loop->inputs[i]);
    int64_t passes;
    TRY(loop_pass_limit(loop, inputs, &passes, error));
    if (passes < 1 || !is_plain(body) || !is_affordable(graph, body, passes))
        return OVR_OK;
    const Unroller unroller = {graph,
                               loop,
                               body,
                               ARENA_NEW(graph->arena, Value *, body->graph->value_ids),
                               ARENA_NEW(graph->arena, Value *, passes * body->graph->result_count),
                               error};
    REQUIRE_MEMORY(unroller.values && unroller.results, error);
    for (int pass = 0; pass < passes; pass++)
        TRY(copy_pass(&unroller, pass));
    for (int i = 0; i < body->output_count; i++)
        TRY(replace_output(&unroller, &body->outputs[i], (int)passes));
    graph_prune(graph, loop);
    return OVR_OK;
}

Status gna_unroll_loops(Graph *graph, Error *error) {
    for (Node *node = graph->first; node; node = node->next)
        if (node_is_any(node, "TensorIterator Loop"))
            TRY(unroll(graph, node, error));
    return OVR_OK;
}
