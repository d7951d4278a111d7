// Tells the user of all the ops that a model lacks at once.
#include "ir_reader/build.h"
#include "ops/op.h"

#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 32 };

typedef struct {
    const Layer *first[MOST_LISTED];
    int uses[MOST_LISTED];
    int count;
    bool more;
} Missing;

static void note_missing(Missing *missing, const Layer *layer) {
    int i = 0;
    while (i < missing->count &&
           (strcmp(missing->first[i]->spelling.type, layer->spelling.type) != 0 ||
            strcmp(missing->first[i]->version, layer->version) != 0))
        i++;
    if (i == MOST_LISTED) {
        missing->more = true;
        return;
    }
    if (i == missing->count)
        missing->first[missing->count++] = layer;
    missing->uses[i]++;
}

static void find_missing(const Network *network, Missing *missing) {
    for (int i = 0; i < network->order_count; i++) {
        const Layer *layer = network->order[i];
        int version;
        if (!layer->old_form && !op_find(layer->spelling.type, layer->spelling.opset, &version))
            note_missing(missing, layer);
        for (int body = 0; body < layer->body_count; body++)
            find_missing(&layer->bodies[body].network, missing);
    }
}

Status check_ops_supported(const Network *network, Error *error) {
    Missing missing = {0};
    find_missing(network, &missing);
    if (missing.count == 0)
        return OVR_OK;
    char list[sizeof error->message * 3 / 4];
    size_t length = 0;
    for (int i = 0; i < missing.count; i++) {
        const Layer *layer = missing.first[i];
        char item[192];
        char others[32] = "";
        if (missing.uses[i] > 1)
            snprintf(others, sizeof others, " and %d more", missing.uses[i] - 1);
        snprintf(item, sizeof item, "%s%.80s (%.32s, line %d%s)", i ? ", " : "",
                 layer->spelling.type, layer->version, layer->line, others);
        if (length + strlen(item) >= sizeof list) {
            missing.more = true;
            break;
        }
        length = stpcpy(list + length, item) - list;
    }
    return UNSUPPORTED(error, "unsupported operation%s: %s%s", missing.count > 1 ? "s" : "", list,
                       missing.more ? ", and others" : "");
}
