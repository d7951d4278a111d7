#include "core/model.h"

#include <stdlib.h>
#include <string.h>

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

int layout_batch_axis(const char *layout, int rank) {
    if (!layout || strcmp(layout, "[...]") == 0)
        return 0;
    if (layout[0] != '[')
        return strchr(layout, 'N') ? (int)strcspn(layout, "N") : -1;
    int position = -1;
    int count = 0;
    bool counts_from_end = false;
    for (const char *name = layout + 1; *name; count++) {
        const size_t length = strcspn(name, ",]");
        counts_from_end |= position < 0 && strncmp(name, "...", 3) == 0;
        position = length == 1 && name[0] == 'N' ? count : position;
        name += length + (name[length] != '\0');
    }
    return position >= 0 && counts_from_end ? rank - count + position : position;
}
