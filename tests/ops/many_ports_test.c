// Nodes with very many outputs or back edges. bench/scaling.c has the times.
#include "ops/builder.h"
#include "ops/call.h"
#include "ops/shape_paths.h"
#include "tests/support/literals.h"
#include "tests/support/testing.h"

static void a_split_may_have_any_number_of_parts(void **state) {
    (void)state;
    enum { PARTS = 50000 };
    Model *model = model_from_text("x = Const i32[%d] iota; axis = Const i64[] 0", 2 * PARTS);
    Graph *graph = model->graph;
    NodeSpec spec = {.inputs = (Value *[]){graph->first->outputs, graph->last->outputs},
                     .input_count = 2,
                     .output_count = PARTS};
    Node *split;
    OpCall call;
    Error error;
    CHECK_OK(spelling_parse("Split num_splits=50000", &model->arena, &spec.spelling, &error));
    CHECK_OK(graph_add_node(graph, &spec, &split, &error));
    CHECK_OK(op_call_init(&call, split, OVR_F32, &model->arena, &error));
    CHECK_OK(op_call_compute(&call, &model->arena));
    for (int i = 0; i < PARTS; i++)
        assert_int_equal(tensor_get_int(&call.out[i], 1), 2 * i + 1);
    model_release(model);
}

// Each pass hands every value on to the parameter before, and the first one sizes a tensor.
static void check_chain_of_back_edges(int length) {
    Model *model = model_create();
    Arena *arena = &model->arena;
    Body body = body_of(graph_create(arena));
    BackEdge *edges = ARENA_NEW(arena, BackEdge, length);
    Node *node;
    Error error;
    for (int i = 0; i < length; i++) {
        CHECK_OK(graph_add_parameter(body.graph, OVR_I64, &SHAPE(1), &node, &error));
        CHECK_OK(graph_add_result(body.graph, node->outputs, &node, &error));
        edges[i] = (BackEdge){(i + 1) % length, i};
    }
    body.back_edges = edges;
    body.back_edge_count = length;
    Value *first = body.graph->parameters[0]->outputs;
    CHECK_OK(
        graph_add_op(body.graph, NULL, "Broadcast", (Value *[]){first, first}, 2, &node, &error));
    const NodeSpec spec = {
        .spelling = {.type = "TensorIterator"}, .bodies = &body, .body_count = 1};
    CHECK_OK(graph_declare_node(model->graph, &spec, &node, &error));
    mark_shape_paths(model->graph);
    for (int i = 0; i < length; i++)
        CHECK(body.graph->parameters[i]->outputs[0].on_shape_path);
    model_release(model);
}

static void a_shape_path_follows_any_chain_of_back_edges(void **state) {
    (void)state;
    check_chain_of_back_edges(3);
    check_chain_of_back_edges(50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_may_have_any_number_of_parts),
        cmocka_unit_test(a_shape_path_follows_any_chain_of_back_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
