#include "transforms/epilogue.h"

#include "ops/builder.h"
#include "transforms/support.h"

static bool is_activation(const Node *node) {
    return node_has_constant_operands(node) &&
           node_is_any(node, "Relu Clamp PRelu Elu Sigmoid Tanh Swish HSwish HSigmoid Gelu Mish");
}

static Node *follower(const Node *node, bool marked) {
    Node *next = value_sole_consumer(&node->outputs[0]);
    return next && next->in_epilogue == marked ? next : NULL;
}

// Follows the nodes that are marked, or those that are not yet.
static EpilogueNodes follow(const Node *product, bool marked) {
    EpilogueNodes found = {0};
    const Node *last = product;
    Node *next = follower(last, marked);
    if (next && node_is(next, "ScaleShift") && next->inputs[0]->producer == last) {
        last = found.scale_shift = next;
        next = follower(last, marked);
    }
    if (next && node_is(next, "Add")) {
        found.residual = next->inputs[next->inputs[0]->producer == last];
        last = found.add = next;
        next = follower(last, marked);
    }
    if (next && is_activation(next))
        found.activation = next;
    return found;
}

EpilogueNodes epilogue_of(const Node *product) {
    return follow(product, true);
}

static void fuse(Graph *graph, Node *product, const bool *is_later) {
    const EpilogueNodes found = follow(product, false);
    if (found.add && is_later[found.residual->producer->id]) {
        graph_move_before(graph, product, found.add);
        if (found.scale_shift)
            graph_move_before(graph, found.scale_shift, found.add);
    }
    Node *const fused[] = {found.scale_shift, found.add, found.activation};
    for (int i = 0; i < COUNT_OF(fused); i++)
        if (fused[i])
            fused[i]->in_epilogue = true;
}

// A device may run a few convolutions in a row as one step, if what the last one adds is ready.
static void pull_producers(Graph *graph, Node *product) {
    enum { MOST_PULLED = 6 };
    Node *node = product;
    for (int i = 0; i < MOST_PULLED; i++) {
        Node *producer = node->inputs[0]->producer;
        if (!value_sole_consumer(node->inputs[0]) || node_is(producer, "Add") ||
            !(producer->in_epilogue || node_is(producer, "Convolution")))
            return;
        graph_move_before(graph, producer, node);
        node = producer;
    }
}

// Backwards, so that of two products that meet in an Add, the later one takes it.
Status fuse_epilogues(Graph *graph, Error *error) {
    Arena scratch = {0};
    bool *is_later = ARENA_NEW(&scratch, bool, graph->node_ids);
    REQUIRE_MEMORY(is_later, error);
    for (Node *node = graph->last, *previous; node; node = previous) {
        previous = node->previous;
        if (node_is_product(node) && type_is_float(node->outputs[0].type))
            fuse(graph, node, is_later);
        is_later[node->id] = true;
    }
    arena_free(&scratch);
    for (Node *node = graph->first; node; node = node->next)
        if (node_is(node, "Convolution"))
            pull_producers(graph, node);
    return OVR_OK;
}
