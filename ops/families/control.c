// Ops with bodies. Inferring one infers its bodies again, from the types and shapes of its inputs.
#include "ops/control.h"
#include "ops/infer.h"
#include "ops/support.h"

static Value *body_parameter(const Body *body, int index) {
    return &body->graph->parameters[index]->outputs[0];
}

static const Value *body_result(const Body *body, int index) {
    return &body->graph->results[index]->outputs[0];
}

static bool in_range(int index, int count) {
    return index >= 0 && index < count;
}

// Every port on the receiving side must be fed exactly once.
static Status check_maps(const OpCall *call, const Body *body) {
    const Graph *graph = body->graph;
    int *feeds = OP_SCRATCH(call, int, graph->parameter_count + call->out_count);
    REQUIRE_MEMORY(feeds, call->error);
    if (in_range(body->iteration_parameter, graph->parameter_count))
        feeds[body->iteration_parameter]++;
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        REQUIRE(in_range(map->outer, call->in_count) &&
                    in_range(map->inner, graph->parameter_count),
                call->error, "its port map names an input that does not exist");
        feeds[map->inner] += map->inner != body->iteration_parameter;
    }
    for (int i = 0; i < body->output_count; i++) {
        const PortMap *map = &body->outputs[i];
        REQUIRE(in_range(map->outer, call->out_count) && in_range(map->inner, graph->result_count),
                call->error, "its port map names an output that does not exist");
        feeds[graph->parameter_count + map->outer]++;
    }
    for (int i = 0; i < graph->parameter_count; i++)
        REQUIRE(feeds[i] == 1, call->error, "body parameter \"%s\" has %d entries in the port map",
                graph->parameters[i]->name, feeds[i]);
    for (int i = 0; i < call->out_count; i++)
        REQUIRE(feeds[graph->parameter_count + i] == 1, call->error,
                "output %d has %d entries in the port map", i, feeds[graph->parameter_count + i]);
    return OVR_OK;
}

static Status bind_parameters(const OpCall *call, const Body *body) {
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        if (map->inner == body->iteration_parameter)
            continue;
        Value *parameter = body_parameter(body, map->inner);
        parameter->type = op_input_type(call, map->outer);
        TRY(loop_parameter_shape(map, &call->in[map->outer].shape, &parameter->shape, call->error));
    }
    return OVR_OK;
}

// Widens `shape` to cover `other` too, and says whether it changed.
static bool relax(Shape *shape, const Shape *other) {
    const Shape before = *shape;
    if (shape->rank != other->rank)
        *shape = UNKNOWN_SHAPE;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] != other->dims[axis])
            shape->dims[axis] = DYNAMIC;
    return !shape_equal(shape, &before);
}

static Status check_loop_ports(const OpCall *call, const Body *body) {
    for (int i = 0; i < body->back_edge_count; i++)
        REQUIRE(in_range(body->back_edges[i].result, body->graph->result_count) &&
                    in_range(body->back_edges[i].parameter, body->graph->parameter_count) &&
                    body->back_edges[i].parameter != body->iteration_parameter,
                call->error,
                "a back edge must lead from a result to a parameter that is not the counter");
    if (body->iteration_parameter < 0)
        return OVR_OK;
    Value *counter = body_parameter(body, body->iteration_parameter);
    if (counter->type == OVR_UNDEFINED)
        counter->type = OVR_I64;
    if (!shape_is_static(&counter->shape))
        counter->shape = counter->shape.rank == 1 ? SHAPE(1) : SCALAR_SHAPE;
    REQUIRE(shape_count(&counter->shape) == 1 && counter->type != OVR_STRING, call->error,
            "the iteration counter must be one number");
    return OVR_OK;
}

static bool nests_bodies(const Graph *graph, int depth) {
    for (const Node *node = graph->first; node && depth > 0; node = node->next)
        for (int i = 0; i < node->body_count; i++)
            if (nests_bodies(node->bodies[i].graph, depth - 1))
                return true;
    return depth == 0;
}

// What goes round a back edge may change shape, so this repeats until the parameters cover it.
// Repeats multiply with nesting, so past a few it gives up on the carried shapes.
static Status infer_loop_body(const OpCall *call, const Body *body) {
    int repeats_left = nests_bodies(body->graph, 3) ? 0 : 4;
    for (bool changed = true; changed; repeats_left--) {
        for (int i = 0; repeats_left == 0 && i < body->back_edge_count; i++)
            body_parameter(body, body->back_edges[i].parameter)->shape = UNKNOWN_SHAPE;
        TRY(graph_infer(body->graph, call->error));
        changed = false;
        for (int i = 0; i < body->back_edge_count; i++) {
            Value *to = body_parameter(body, body->back_edges[i].parameter);
            const Value *from = body_result(body, body->back_edges[i].result);
            REQUIRE(to->type == from->type, call->error, "a back edge leads from %s to %s",
                    type_name(from->type), type_name(to->type));
            changed |= relax(&to->shape, &from->shape);
        }
    }
    return OVR_OK;
}

static Status types_iterator(OpCall *call) {
    REQUIRE(call->node->body_count == 1, call->error, "it has no body");
    const Body *body = &call->node->bodies[0];
    TRY(check_maps(call, body));
    TRY(check_loop_ports(call, body));
    TRY(bind_parameters(call, body));
    TRY(infer_loop_body(call, body));
    for (int i = 0; i < body->output_count; i++)
        call->out[body->outputs[i].outer].type = body_result(body, body->outputs[i].inner)->type;
    return OVR_OK;
}

static Status types_loop(OpCall *call) {
    TRY(op_require_integers(call, INPUT(LOOP_TRIP_COUNT)));
    TRY(op_require_booleans(call, INPUT(LOOP_CONDITION)));
    return types_iterator(call);
}

static Status infer_iterator(OpCall *call) {
    const Body *body = &call->node->bodies[0];
    int64_t passes;
    TRY(loop_pass_limit(call->node, call->in, &passes, call->error));
    if (passes == INT64_MAX || loop_may_stop_early(body))
        passes = DYNAMIC;
    // After no passes, a carried output is its initial value.
    const Value **initial = OP_SCRATCH(call, const Value *, body->graph->result_count);
    REQUIRE_MEMORY(initial, call->error);
    for (int i = passes <= 0 ? body->back_edge_count : 0; i-- > 0;)
        initial[body->back_edges[i].result] = body_parameter(body, body->back_edges[i].parameter);
    for (int i = 0; i < body->output_count; i++) {
        const PortMap *map = &body->outputs[i];
        const Shape *result = &body_result(body, map->inner)->shape;

        Shape *shape = &call->out[map->outer].shape;
        if (!map->sliced) {
            *shape = initial[map->inner] ? initial[map->inner]->shape : *result;
        } else if (result->rank != DYNAMIC) {
            int axis;
            TRY(loop_part_shape(map, result, shape, &axis, call->error));
            shape->dims[axis] = dim_multiply(shape->dims[axis], passes);
        }
    }
    return OVR_OK;
}

static Status infer_loop(OpCall *call) {
    TRY(op_require_scalar(call, LOOP_TRIP_COUNT));
    TRY(op_require_scalar(call, LOOP_CONDITION));
    return infer_iterator(call);
}

// A branch that cannot be taken is left alone: it need not fit the inputs' shapes.
static bool may_take(const OpCall *call, int branch) {
    const int taken = branch_taken(call->node, call->in);
    return taken < 0 || taken == branch;
}

static Status types_branches(OpCall *call) {
    bool first = true;
    for (int branch = 0; branch < call->node->body_count; branch++) {
        const Body *body = &call->node->bodies[branch];
        TRY(check_maps(call, body));
        if (!may_take(call, branch))
            continue;
        TRY(bind_parameters(call, body));
        TRY(graph_infer(body->graph, call->error));
        for (int i = 0; i < body->output_count; i++) {
            ElementType *type = &call->out[body->outputs[i].outer].type;
            const ElementType given = body_result(body, body->outputs[i].inner)->type;
            REQUIRE(first || *type == given, call->error, "output %d is %s or %s, by the branch",
                    body->outputs[i].outer, type_name(*type), type_name(given));
            *type = given;
        }
        first = false;
    }
    return OVR_OK;
}

static Status infer_branches(OpCall *call) {
    bool first = true;
    for (int branch = 0; branch < call->node->body_count; branch++) {
        const Body *body = &call->node->bodies[branch];
        if (!may_take(call, branch))
            continue;
        for (int i = 0; i < body->output_count; i++) {
            const Shape *given = &body_result(body, body->outputs[i].inner)->shape;
            if (first)
                call->out[body->outputs[i].outer].shape = *given;
            else
                relax(&call->out[body->outputs[i].outer].shape, given);
        }
        first = false;
    }
    return OVR_OK;
}

static Status types_if(OpCall *call) {
    REQUIRE(call->node->body_count == 2, call->error, "it needs a then body and an else body");
    for (int branch = 0; branch < 2; branch++) {
        const Body *body = &call->node->bodies[branch];
        bool iterates = body->iteration_parameter >= 0;
        for (int i = 0; i < body->input_count; i++)
            iterates |= body->inputs[i].sliced;
        REQUIRE(!iterates, call->error, "a branch cannot slice its inputs or count iterations");
    }
    TRY(op_require_booleans(call, INPUT(0)));
    return types_branches(call);
}

static Status infer_if(OpCall *call) {
    TRY(op_require_scalar(call, 0));
    return infer_branches(call);
}

const Op control_ops[] = {
    {.name = "TensorIterator",
     .versions = OPSET(1),
     .max_inputs = OP_ANY,
     .outputs = OP_ANY,
     .flags = OP_CONTROL | OP_ANY_RANK,
     .types = types_iterator,
     .infer = infer_iterator},
    {.name = "Loop",
     .versions = OPSET(5),
     .min_inputs = 2,
     .max_inputs = OP_ANY,
     .outputs = OP_ANY,
     .flags = OP_CONTROL | OP_ANY_RANK,
     .types = types_loop,
     .infer = infer_loop},
    {.name = "If",
     .versions = OPSET(8),
     .min_inputs = 1,
     .max_inputs = OP_ANY,
     .outputs = OP_ANY,
     .flags = OP_CONTROL | OP_ANY_RANK,
     .types = types_if,
     .infer = infer_if},
    // Runs its one body once. It holds the part of a graph that goes to another device.
    {.name = "Call",
     .max_inputs = OP_ANY,
     .outputs = OP_ANY,
     .flags = OP_CONTROL | OP_ANY_RANK | OP_STRINGS,
     .types = types_branches,
     .infer = infer_branches},
    {0},
};
