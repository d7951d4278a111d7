#include "core/model.h"

#include <stdlib.h>

Model *model_create(void) {
    Model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    atomic_init(&model->references, 1);
    model->name = "";
    model->source = "model";
    model->graph = graph_create(&model->arena);
    if (model->graph)
        return model;
    model_release(model);
    return NULL;
}

Model *model_retain(const Model *model) {
    Model *shared = (Model *)model;
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void model_release(Model *model) {
    if (!model || atomic_fetch_sub(&model->references, 1) != 1)
        return;
    mapping_close(&model->weights);
    arena_free(&model->arena);
    free(model);
}
