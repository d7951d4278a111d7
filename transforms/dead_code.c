#include "ops/builder.h"
#include "transforms/passes.h"

Status remove_dead_code(Graph *graph, Error *error) {
    (void)error;
    graph_prune_all(graph);
    return OVR_OK;
}
