#include "transforms/passes.h"
#include "transforms/support.h"

#include <string.h>

enum {
    MOST_COMPARED_BYTES = 64, // enough for axes, dimensions and scalars; weights go by address
    MOST_PROBES = 16,         // keeps the pass linear however the hashes fall
};

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

// What sets a node apart besides its op and inputs. Attributes that point to lists never compare
// equal, which only loses a merge.
static Bytes payload(const Node *node) {
    if (!node_is(node, "Constant"))
        return (Bytes){node->attrs, node->op->attrs_size};
    const Value *constant = &node->outputs[0];
    const size_t size = type_bytes(constant->stored_type, shape_count(&constant->shape));
    return size <= MOST_COMPARED_BYTES ? (Bytes){constant->data, size}
                                       : (Bytes){&constant->data, sizeof constant->data};
}

static bool is_mergeable(const Node *node) {
    return !(node->op->flags & (OP_VOLATILE | OP_CONTROL | OP_SINK));
}

static uint64_t mix(uint64_t hash, uint64_t item) {
    hash = (hash ^ item) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

static uint64_t node_hash(const Node *node) {
    uint64_t hash = mix(node->op->name[0], node->outputs[0].shape.rank);
    for (int i = 0; i < node->input_count; i++)
        hash = mix(hash, node->inputs[i]->id);
    const Bytes bytes = node->input_count ? (Bytes){0} : payload(node);
    for (size_t i = 0; i < bytes.size; i++)
        hash = mix(hash, ((const uint8_t *)bytes.data)[i]);
    return hash;
}

static bool are_alike(const Node *a, const Node *b) {
    if (a->op != b->op || a->hints != b->hints || a->input_count != b->input_count ||
        a->output_count != b->output_count)
        return false;
    for (int i = 0; i < a->input_count; i++)
        if (a->inputs[i] != b->inputs[i])
            return false;
    for (int i = 0; i < a->output_count; i++) {
        const Value *x = &a->outputs[i];
        const Value *y = &b->outputs[i];
        if (x->type != y->type || x->stored_type != y->stored_type ||
            !shape_equal(&x->shape, &y->shape))
            return false;
    }
    const Bytes bytes = payload(a);
    return memcmp(bytes.data, payload(b).data, bytes.size) == 0;
}

// An earlier node like this one. If there is none, this one is entered and returned.
static Node *find_or_enter(Node **slots, uint64_t slot_count, Node *node) {
    const uint64_t hash = node_hash(node);
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        Node **slot = &slots[(hash + probe) % slot_count];
        if (!*slot)
            return *slot = node;
        if (are_alike(*slot, node))
            return *slot;
    }
    return node;
}

Status merge_duplicates(Graph *graph, Error *error) {
    Arena scratch = {0};
    const int64_t slot_count = 2 * (int64_t)graph->node_ids + 1;
    Node **slots = ARENA_NEW(&scratch, Node *, slot_count);
    REQUIRE_MEMORY(slots, error);
    for (Node *node = graph->first; node; node = node->next) {
        if (node->output_count == 0 || !is_mergeable(node))
            continue;
        Node *first = find_or_enter(slots, slot_count, node);
        if (first == node)
            continue;
        for (int i = 0; i < node->output_count; i++)
            value_replace_uses(&node->outputs[i], &first->outputs[i]);
        graph_remove(graph, node);
    }
    arena_free(&scratch);
    return OVR_OK;
}
