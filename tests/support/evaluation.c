#include "tests/support/evaluation.h"

#include "ops/call.h"
#include "tests/support/checks.h"
#include "tests/support/literals.h"

Tensor *evaluate_graph(const Graph *graph, const Tensor *inputs, ElementType precision) {
    Tensor *tensors = ARENA_NEW(graph->arena, Tensor, graph->value_ids);
    for (int i = 0; i < graph->parameter_count; i++)
        tensors[graph->parameters[i]->outputs[0].id] = inputs[i];
    Error error;
    for (const Node *node = graph->first; node; node = node->next) {
        if (node_is(node, "Constant"))
            tensors[node->outputs[0].id] = value_tensor(&node->outputs[0]);
        if (node->input_count == 0)
            continue;
        OpCall call;
        CHECK_OK(op_call_init(&call, node, precision, graph->arena, &error));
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

ovr_request *request_for(const Model *model, const ovr_options *options) {
    Error error;
    ovr_compiled *compiled;
    ovr_request *request;
    CHECK_OK(ovr_compile(model, options, &compiled, &error));
    CHECK_OK(ovr_request_create(compiled, &request, &error));
    ovr_compiled_free(compiled);
    return request;
}

void bind_input(ovr_request *request, Model *model, int index, const char *text) {
    Error error;
    Tensor tensor;
    CHECK_OK(tensor_from_text(text, &model->arena, &tensor, &error));
    CHECK_OK(ovr_request_set_input(request, index, &tensor, &error));
}

void check_tensor(const Tensor *actual, const char *expected) {
    Arena arena = {0};
    Error error;
    Tensor tensor;
    CHECK_OK(tensor_from_text(expected, &arena, &tensor, &error));
    CHECK(actual && actual->type == tensor.type);
    if (tensors_match(actual, &tensor, 1e-6, &error) != OVR_OK)
        FAIL("expected %s, but %s", expected, error.message);
    arena_free(&arena);
}
