#include "tests/support/rewrites.h"

#include "ops/call.h"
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

// The tensor of every value, by id.
static Tensor *evaluate_graph(const Graph *graph) {
    Tensor *tensors = ARENA_NEW(graph->arena, Tensor, graph->value_ids);
    uint64_t seed = 1;
    Error error;
    for (const Node *node = graph->first; node; node = node->next) {
        const Value *first = &node->outputs[0];
        if (node->input_count == 0) {
            tensors[first->id] =
                first->data ? value_tensor(first) : random_input(first, graph->arena, &seed);
            continue;
        }
        OpCall call;
        CHECK_OK(op_call_init(&call, node, OVR_F32, graph->arena, &error));
        for (int i = 0; i < node->input_count; i++)
            ((Tensor *)call.in)[i] = tensors[node->inputs[i]->id];
        CHECK_OK(op_call_compute(&call, graph->arena));
        for (int i = 0; i < node->output_count; i++) {
            CHECK(shapes_compatible(&call.out[i].shape, &node->outputs[i].shape));
            tensors[node->outputs[i].id] = call.out[i];
        }
    }
    return tensors;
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
    const Tensor *before = evaluate_graph(model->graph); // also shows that it was left as it was
    const Tensor *after = evaluate_graph(graph);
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
