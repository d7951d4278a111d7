#include "ops/builder.h"
#include "transforms/passes.h"

Status remove_dead_code(Graph *graph, Error *error) {
    (void)error;
    for (Node *node = graph->first; node; node = node->next)
        graph_prune(graph, node);
    return OVR_OK;
}
