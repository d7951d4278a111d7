#include "devices/gna/lowering.h"
#include "devices/gna/passes.h"
#include "transforms/support.h"

Status gna_reorder_pooling(Graph *graph, Error *error) {
    (void)error;
    for (Node *pool = graph->first; pool; pool = pool->next) {
        if (!node_is(pool, "MaxPool") || (pool->output_count > 1 && pool->outputs[1].uses))
            continue;
        Node *activation = pool->inputs[0]->producer;
        if (!node_is_any(activation, "Relu Clamp Sigmoid Tanh") ||
            !value_sole_consumer(pool->inputs[0]) || gna_objection(pool, GNA_2_0))
            continue;
        Value *pooled = &pool->outputs[0], *activated = &activation->outputs[0];
        node_replace_input(pool, 0, activation->inputs[0]);
        value_replace_uses(pooled, activated);
        node_replace_input(activation, 0, pooled);
        graph_move_before(graph, activation, pool->next);
        activated->shape = pooled->shape;
        activated->names = pooled->names;
        activated->name_count = pooled->name_count;
        pooled->name_count = 0;
    }
    return OVR_OK;
}
