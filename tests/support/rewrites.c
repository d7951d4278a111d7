#include "tests/support/rewrites.h"

#include "tests/support/evaluation.h"
#include "tests/support/testing.h"
#include "transforms/passes.h"

#include <string.h>

static Tensor random_input(const Value *parameter, Arena *arena, uint64_t *seed) {
    Tensor tensor = {type_computed_in(parameter->type, OVR_F32), parameter->shape, NULL};
    if (tensor.shape.rank == DYNAMIC)
        tensor.shape = shape_of_rank(2);
    for (int axis = 0; axis < tensor.shape.rank; axis++)
        tensor.shape.dims[axis] = tensor.shape.dims[axis] == DYNAMIC ? 3 : tensor.shape.dims[axis];
    Error error;
    CHECK_OK(tensor_allocate(&tensor, arena, &error));
    tensor_fill_random(&tensor, type_is_unsigned(tensor.type) ? 0 : -5, 5, seed);
    return tensor;
}

static Tensor *evaluate_on_random_inputs(const Graph *graph) {
    Tensor *inputs = ARENA_NEW(graph->arena, Tensor, graph->parameter_count);
    uint64_t seed = 1;
    for (int i = 0; i < graph->parameter_count; i++)
        inputs[i] = random_input(&graph->parameters[i]->outputs[0], graph->arena, &seed);
    return evaluate_graph(graph, inputs, OVR_F32);
}

static const Value *namesake(const Graph *graph, const Value *value) {
    for (const Node *node = graph->first; node; node = node->next)
        for (int i = 0; i < node->output_count; i++)
            if (value->name_count && node->outputs[i].names == value->names)
                return &node->outputs[i];
    return NULL;
}

Graph *optimized_alike(Model *model, double tolerance) {
    Graph *graph;
    Error error;
    CHECK_OK(graph_clone(model->graph, &model->arena, &graph, &error));
    CHECK_OK(optimize(graph, &error));
    const Tensor *before =
        evaluate_on_random_inputs(model->graph); // also shows that it was left as it was
    const Tensor *after = evaluate_on_random_inputs(graph);
    for (int i = 0; i < graph->result_count; i++) {
        const Value *was = model->graph->results[i]->inputs[0];
        const Value *is = graph->results[i]->inputs[0];
        CHECK(is->type == was->type);
        CHECK_OK(tensors_match(&after[is->id], &before[was->id], tolerance, &error));
    }
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->output_count; i++) {
            const Value *was = namesake(model->graph, &node->outputs[i]);
            if (was)
                CHECK_OK(tensors_match(&after[node->outputs[i].id], &before[was->id], tolerance,
                                       &error));
        }
    }
    return graph;
}

void check_rewrites(const char *preamble, const Rewrite *rewrites, int count, double tolerance) {
    for (const Rewrite *rewrite = rewrites; rewrite < rewrites + count; rewrite++) {
        Model *model = model_from_text("%s; %s; %s", preamble, rewrite->graph,
                                       strstr(rewrite->graph, "Result") ? "" : "Result(y)");
        const char *expected = rewrite->ops ? rewrite->ops : graph_op_names(model->graph);
        const char *actual = graph_op_names(optimized_alike(model, tolerance));
        if (strcmp(actual, expected) != 0)
            FAIL("%s\ngave \"%s\", not \"%s\"", rewrite->graph, actual, expected);
        model_release(model);
    }
}
