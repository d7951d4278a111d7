#include "tests/support/body_models.h"

#include "ops/builder.h"
#include "tests/support/checks.h"
#include "tests/support/literals.h"

Model *around(const char *parameters, const char *type, Model **inner, const Body *given,
              int count) {
    Model *model = model_from_text("%s", parameters);
    Graph *graph = model->graph;
    Body *bodies = arena_copy(&model->arena, given, count, sizeof *given);
    Error error;
    for (int i = 0; i < count; i++) {
        Body *body = &bodies[i];
        body->inputs = arena_copy(&model->arena, body->inputs, body->input_count, sizeof(PortMap));
        body->outputs =
            arena_copy(&model->arena, body->outputs, body->output_count, sizeof(PortMap));
        body->back_edges =
            arena_copy(&model->arena, body->back_edges, body->back_edge_count, sizeof(BackEdge));
        CHECK_OK(graph_clone(inner[i]->graph, &model->arena, &body->graph, &error));
        arena_absorb(&model->arena, &inner[i]->arena);
        model_release(inner[i]);
    }
    Value **inputs = ARENA_NEW(&model->arena, Value *, graph->parameter_count);
    for (int i = 0; i < graph->parameter_count; i++)
        inputs[i] = &graph->parameters[i]->outputs[0];
    const NodeSpec spec = {.name = "outer",
                           .spelling = {.type = type},
                           .inputs = inputs,
                           .input_count = graph->parameter_count,
                           .output_count = given->output_count,
                           .bodies = bodies,
                           .body_count = count};
    Node *node;
    Node *result;
    CHECK_OK(graph_add_node(graph, &spec, &node, &error));
    for (int i = 0; i < node->output_count; i++)
        CHECK_OK(graph_add_result(graph, &node->outputs[i], &result, &error));
    return model;
}

Model *running_sum(int64_t stride) {
    Model *body = model_from_text(
        "x = Parameter f32[?,1]; sum = Parameter f32[?,1]; y = Add(sum, x); Result(y)");
    const PortMap along = {0, 0, true, 1, stride < 0 ? -1 : 0, stride < 0 ? 0 : -1, stride, 1};
    return around("x = Parameter f32[?,?]; start = Parameter f32[?,1]", "TensorIterator", &body,
                  &(Body){INPUTS(along, {1, 1}), OUTPUTS(along, {1, 0}), CARRIES(0, 1), NO_COUNTER},
                  1);
}

Model *growing_list(void) {
    Model *body =
        model_from_text("i = Parameter i64[1]; list = Parameter i64[?]; y = Concat(list, i) axis=0;"
                        "two = Const i64[1] 2; more = Less(i, two); Result(y); Result(more)");
    return around("trips = Parameter i64[]; go = Parameter boolean[]; list = Parameter i64[1]",
                  "Loop", &body,
                  &(Body){INPUTS({2, 1}), OUTPUTS({0, 0}), CARRIES(0, 1), .iteration_parameter = 0,
                          .condition_result = 1},
                  1);
}

Model *running_sum_or_negative(void) {
    Model *branches[] = {running_sum(1),
                         model_from_text("x = Parameter f32[?,?]; y = Negative(x); Result(y)")};
    const Body bodies[] = {{INPUTS({1, 0}, {2, 1}), OUTPUTS({0, 0}), NO_COUNTER},
                           {INPUTS({1, 0}), OUTPUTS({0, 0}), NO_COUNTER}};
    return around("c = Parameter boolean[]; x = Parameter f32[1,3]; start = Parameter f32[1,1]",
                  "If", branches, bodies, 2);
}

Model *stateful_sum(void) {
    Model *body =
        model_from_text("x = Parameter f32[1]; first = Const f32[1] 100; old = ReadValue-6(first) "
                        "variable_id=total;"
                        "y = Add(old, x); kept = Assign-6(y) variable_id=total; Result(y)");
    const PortMap along = {0, 0, true, 0, 0, -1, 1, 1};
    return around("x = Parameter f32[?]", "TensorIterator", &body,
                  &(Body){INPUTS(along), OUTPUTS(along), NO_COUNTER}, 1);
}
