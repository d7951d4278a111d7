#include "transforms/int8/passes.h"

static bool has_integer_weights(const Graph *graph) {
    for (const Node *node = graph->first; node; node = node->next)
        if (holds_integer_weights(node))
            return true;
    return false;
}

Status optimize_to_integers(Graph *graph, Error *error) {
    TRY(keep_integer_weights(graph, error));
    TRY(optimize(graph, error));
    if (!has_integer_weights(graph))
        return OVR_OK;
    TRY(lower_quantization(graph, error));
    TRY(fold_constants(graph, error));
    return merge_rescales(graph, error);
}
