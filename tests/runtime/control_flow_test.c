// Loops and branches, on both devices.
#include "ops/builder.h"
#include "tests/support/evaluation.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

#define INPUTS(...)                                                                                \
    .inputs = (PortMap[]){__VA_ARGS__}, .input_count = COUNT_OF(((PortMap[]){__VA_ARGS__}))
#define OUTPUTS(...)                                                                               \
    .outputs = (PortMap[]){__VA_ARGS__}, .output_count = COUNT_OF(((PortMap[]){__VA_ARGS__}))
#define CARRIES(result, parameter)                                                                 \
    .back_edges = &(BackEdge){result, parameter}, .back_edge_count = 1
#define NO_COUNTER .iteration_parameter = -1, .condition_result = -1

// A model whose parameters, as in the text, all feed one node with these bodies. It takes over the
// models of the bodies, and each of the node's outputs is a result.
static Model *around(const char *parameters, const char *type, Model **inner, const Body *given,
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

// Each run lists its inputs and then its outputs. They all go through one request.
static void check_runs(Model *model, const char *const (*runs)[6], int count) {
    const int inputs = model->graph->parameter_count;
    for (int device = 0; device < 2; device++) {
        ovr_request *request = request_for(model, &(ovr_options){.device = device ? "REF" : "CPU"});
        for (int run = 0; run < count; run++) {
            Error error;
            for (int i = 0; i < inputs; i++)
                bind_input(request, model, i, runs[run][i]);
            CHECK_OK(ovr_request_run(request, &error));
            for (int i = 0; i < model->graph->result_count; i++)
                check_tensor(ovr_request_output(request, i), runs[run][inputs + i]);
        }
        ovr_request_free(request);
    }
    model_release(model);
}

// Running sums along axis 1, and the total.
static Model *running_sum(int64_t stride) {
    Model *body = model_from_text(
        "x = Parameter f32[?,1]; sum = Parameter f32[?,1]; y = Add(sum, x); Result(y)");
    const PortMap along = {0, 0, true, 1, stride < 0 ? -1 : 0, stride < 0 ? 0 : -1, stride, 1};
    return around("x = Parameter f32[?,?]; start = Parameter f32[?,1]", "TensorIterator", &body,
                  &(Body){INPUTS(along, {1, 1}), OUTPUTS(along, {1, 0}), CARRIES(0, 1), NO_COUNTER},
                  1);
}

static void an_iterator_slices_carries_and_concatenates(void **state) {
    (void)state;
    static const char *const FORWARD[][6] = {
        {"f32[2,3] 1 2 3 10 20 30", "f32[2,1] 0 100", "f32[2,3] 1 3 6 110 130 160",
         "f32[2,1] 6 160"},
        {"f32[1,2] 1 2", "f32[1,1] 5", "f32[1,2] 6 8", "f32[1,1] 8"},
        {"f32[1,0]", "f32[1,1] 5", "f32[1,0]", "f32[1,1] 5"}};
    static const char *const BACKWARD[][6] = {
        {"f32[2,3] 1 2 3 10 20 30", "f32[2,1] 0", "f32[2,3] 6 5 3 60 50 30", "f32[2,1] 6 60"}};
    check_runs(running_sum(1), FORWARD, COUNT_OF(FORWARD));
    check_runs(running_sum(-1), BACKWARD, COUNT_OF(BACKWARD));
}

// Appends the pass number to a list, while that number is below 2.
static Model *growing_list(void) {
    Model *body =
        model_from_text("i = Parameter i64[1]; list = Parameter i64[?]; y = Concat(list, i) axis=0;"
                        "two = Const i64[1] 2; more = Less(i, two); Result(y); Result(more)");
    return around("trips = Parameter i64[]; go = Parameter boolean[]; list = Parameter i64[1]",
                  "Loop", &body,
                  &(Body){INPUTS({2, 1}), OUTPUTS({0, 0}), CARRIES(0, 1), .iteration_parameter = 0,
                          .condition_result = 1},
                  1);
}

static void a_loop_stops_by_count_or_by_condition(void **state) {
    (void)state;
    static const char *const RUNS[][6] = {{"i64[] -1", "boolean[] 1", "i64[1] 9", "i64[4] 9 0 1 2"},
                                          {"i64[] 2", "boolean[] 1", "i64[1] 9", "i64[3] 9 0 1"},
                                          {"i64[] 0", "boolean[] 1", "i64[1] 8", "i64[1] 8"},
                                          {"i64[] 5", "boolean[] 0", "i64[1] 7", "i64[1] 7"}};
    Model *model = growing_list();
    CHECK(ovr_model_output(model, 0).shape.dims[0] == DYNAMIC);
    check_runs(model, RUNS, COUNT_OF(RUNS));
}

static void bodies_nest(void **state) {
    (void)state;
    Model *branches[] = {running_sum(1),
                         model_from_text("x = Parameter f32[?,?]; y = Negative(x); Result(y)")};
    const Body bodies[] = {{INPUTS({1, 0}, {2, 1}), OUTPUTS({0, 0}), NO_COUNTER},
                           {INPUTS({1, 0}), OUTPUTS({0, 0}), NO_COUNTER}};
    static const char *const RUNS[][6] = {
        {"boolean[] 1", "f32[1,3] 1 2 3", "f32[1,1] 0", "f32[1,3] 1 3 6"},
        {"boolean[] 0", "f32[1,3] 1 2 3", "f32[1,1] 0", "f32[1,3] -1 -2 -3"}};
    check_runs(around("c = Parameter boolean[]; x = Parameter f32[1,3]; start = Parameter f32[1,1]",
                      "If", branches, bodies, 2),
               RUNS, COUNT_OF(RUNS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_iterator_slices_carries_and_concatenates),
        cmocka_unit_test(a_loop_stops_by_count_or_by_condition),
        cmocka_unit_test(bodies_nest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
