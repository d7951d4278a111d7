// The public API that gives a model's inputs other shapes.
#include "core/bounds.h"
#include "core/model.h"
#include "ops/infer.h"

#include <inttypes.h>

static Status set_input_shapes(Graph *graph, const Shape *shapes, Error *error) {
    for (int i = 0; i < graph->parameter_count; i++) {
        TRY(shape_check(&shapes[i], error));
        graph->parameters[i]->outputs[0].shape = shapes[i];
    }
    return graph_infer(graph, error);
}

// Undoes inference, from a clone that was made before it.
static void restore_values(Graph *graph, const Graph *clone) {
    const Node *saved = clone->first;
    for (Node *node = graph->first; node; node = node->next, saved = saved->next) {
        for (int i = 0; i < node->output_count; i++) {
            Value *value = &node->outputs[i];
            value->type = saved->outputs[i].type;
            value->shape = saved->outputs[i].shape;
            value->data = saved->outputs[i].data;
            value->stored_type = saved->outputs[i].stored_type;
        }
        for (int i = 0; i < node->body_count; i++)
            restore_values(node->bodies[i].graph, saved->bodies[i].graph);
    }
}

static Status reshape(Graph *graph, const Shape *shapes, Arena *scratch, Error *error) {
    Graph *saved;
    TRY(graph_clone(graph, scratch, &saved, error));
    const Status status = set_input_shapes(graph, shapes, error);
    if (status != OVR_OK)
        restore_values(graph, saved);
    for (int i = 0; status == OVR_OK && i < graph->parameter_count; i++)
        parameter_drop_bounds(graph->parameters[i]);
    return status;
}

ovr_status ovr_model_reshape(ovr_model *model, const ovr_shape *input_shapes, ovr_error *error) {
    Arena scratch = {0};
    const Status status = reshape(model->graph, input_shapes, &scratch, error);
    arena_free(&scratch);
    if (status != OVR_OK)
        error_prefix(error, "cannot reshape %s", model->source);
    return status;
}

ovr_status ovr_model_set_batch(ovr_model *model, int64_t batch, ovr_error *error) {
    REQUIRE(batch > 0 || batch == DYNAMIC, error, "a batch of %" PRId64 " is not possible", batch);
    Arena scratch = {0};
    Shape *shapes = ARENA_NEW(&scratch, Shape, model->graph->parameter_count);
    REQUIRE_MEMORY(shapes, error);
    bool has_batch = false;
    for (int i = 0; i < model->graph->parameter_count; i++) {
        const Value *input = &model->graph->parameters[i]->outputs[0];
        const int axis = layout_batch_axis(input->layout, input->shape.rank);
        shapes[i] = input->shape;
        if (axis >= 0 && axis < input->shape.rank) {
            shapes[i].dims[axis] = batch;
            has_batch = true;
        }
    }
    const Status status = has_batch ? ovr_model_reshape(model, shapes, error)
                                    : INVALID(error, "no input of %s has a batch", model->source);
    arena_free(&scratch);
    return status;
}
