#include "ops/call.h"
#include "ops/infer.h"
#include "transforms/passes.h"
#include "transforms/support.h"

enum {
    MOST_GROWTH = 1 << 20, // elements that a result may have beyond those of its inputs
    MOST_TOTAL_GROWTH = 1 << 24,
    MOST_POOLED_ELEMENTS = 1 << 10, // a larger result gets memory that can be freed early
};

// The memory behind a large result, and how many constants still point into it.
typedef struct Storage {
    Arena arena;
    int users;
} Storage;

typedef struct NodeState {
    Storage own;
    Storage *shown; // what the node's constant points into, or NULL
    bool stale;     // more is known of an input than when the node was inferred
} NodeState;

typedef struct Folder {
    Graph *graph;
    NodeState *states; // by node id, for the nodes that the graph began with
    int state_count;
    int64_t growth;
    Arena scratch;
    Error *error;
} Folder;

static Storage *storage_behind(const Folder *folder, const Value *value) {
    const int id = value->producer->id;
    return id < folder->state_count ? folder->states[id].shown : NULL;
}

static void release_if_removed(Folder *folder, const Value *value) {
    Storage *storage = storage_behind(folder, value);
    if (!storage || !value->producer->removed)
        return;
    folder->states[value->producer->id].shown = NULL;
    if (--storage->users == 0)
        arena_free(&storage->arena);
}

static void mark_consumers_stale(Folder *folder, const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        folder->states[use->node->id].stale = true;
}

// Tells the consumers if `result` is news to their shapes.
static void announce(Folder *folder, const Value *value, const Tensor *result) {
    if (!shape_is_static(&value->shape) ||
        (!value->data && tensor_count(result) <= MOST_POOLED_ELEMENTS))
        mark_consumers_stale(folder, value);
}

// `shared` is the storage of another constant that the result points into, or NULL.
static Status become_constant(Folder *folder, Node *node, const Tensor *result, Storage *shared) {
    const Node old = *node;
    announce(folder, &node->outputs[0], result);
    NodeState *state = &folder->states[node->id];
    state->shown = shared ? shared : &state->own;
    state->shown->users++;
    TRY(node_make_constant(folder->graph, node, result, folder->error));
    for (int i = 0; i < old.input_count; i++)
        release_if_removed(folder, old.inputs[i]);
    return OVR_OK;
}

static Status become_constants(Folder *folder, Node *node, const Tensor *results) {
    for (int i = 0; i < node->output_count; i++) {
        Value *output = &node->outputs[i];
        Value *constant;
        if (!output->uses)
            continue;
        announce(folder, output, &results[i]);
        TRY(graph_add_constant(folder->graph, node, output->type, &results[i], &constant,
                               folder->error));
        constant->names = output->names;
        constant->name_count = output->name_count;
        value_replace_uses(output, constant);
    }
    graph_prune(folder->graph, node);
    for (int i = 0; i < node->input_count; i++)
        release_if_removed(folder, node->inputs[i]);
    return OVR_OK;
}

static bool only_widens(const Node *node) {
    const ElementType from = node->inputs[0]->type;
    const ElementType to = node->outputs[0].type;
    return node_is(node, "Convert") && type_is_float(from) &&
           (to == OVR_F64 || (to == OVR_F32 && from != OVR_F64));
}

static bool is_view(const Node *node) {
    return node->input_count > 0 && node->inputs[0]->data &&
           shape_is_static(&node->outputs[0].shape) &&
           (only_widens(node) ||
            (node_only_reshapes(node) && node->inputs[node->input_count - 1]->data));
}

static int64_t total_count(const Tensor *tensors, int count) {
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total = saturating_add(total, max_i64(tensor_count(&tensors[i]), 0));
    return total;
}

static Status evaluate(Folder *folder, Node *node) {
    OpCall call;
    arena_reset(&folder->scratch);
    TRY(op_call_init(&call, node, OVR_F32, &folder->scratch, folder->error));
    bool is_sound = false; // a fault may lie on a path that no run takes, so a run reports it
    if (op_call_is_foldable(&call))
        TRY(tolerate(op_call_infer(&call), &is_sound));
    if (!is_sound)
        return OVR_OK;
    const int64_t size = total_count(call.out, call.out_count);
    const int64_t growth = max_i64(size - total_count(call.in, call.in_count), 0);
    const int64_t work = op_call_work(&call);
    if (growth > min_i64(MOST_GROWTH, MOST_TOTAL_GROWTH - folder->growth) ||
        work > folder->graph->spare_work)
        return OVR_OK;
    folder->graph->spare_work -= work;
    folder->growth += growth;
    // Strings point into their inputs, which therefore have to stay.
    const bool is_large =
        size > MOST_POOLED_ELEMENTS && call.out_count == 1 && call.out[0].type != OVR_STRING;
    Arena *arena = is_large ? &folder->states[node->id].own.arena : folder->graph->arena;
    TRY(tolerate(op_call_compute(&call, arena), &is_sound));
    if (!is_sound)
        return OVR_OK;
    return call.out_count == 1 ? become_constant(folder, node, call.out, NULL)
                               : become_constants(folder, node, call.out);
}

static bool picks_dimensions(const Node *node) {
    return node->input_count > 1 && node_is(node->inputs[0]->producer, "ShapeOf") &&
           node_is_any(node, "Gather Slice StridedSlice") && node_has_known_operands(node) &&
           shape_is_static(&node->outputs[0].shape) &&
           shape_count(&node->outputs[0].shape) <= MAX_RANK;
}

// A shape may be known in just the dimensions that are picked from it.
static Status pick_dimensions(Folder *folder, Node *node) {
    Shape shape = node->inputs[0]->producer->inputs[0]->shape;
    OpCall call;
    arena_reset(&folder->scratch);
    TRY(op_call_init(&call, node, OVR_F32, &folder->scratch, folder->error));
    Tensor *dims = (Tensor *)&call.in[0];
    if (shape.rank == DYNAMIC || !shape_equal(&dims->shape, &SHAPE(shape.rank)))
        return OVR_OK;
    TRY(tensor_allocate(dims, &folder->scratch, folder->error));
    tensor_write(dims, 0, shape.rank, OVR_I64, shape.dims);
    bool known;
    TRY(tolerate(op_call_compute(&call, folder->graph->arena), &known));
    for (int64_t i = 0; known && i < tensor_count(call.out); i++)
        known = tensor_get_int(call.out, i) != DYNAMIC;
    return known ? become_constant(folder, node, call.out, NULL) : OVR_OK;
}

// Passes on what folding has revealed, such as the shape of a NonZero.
static Status refresh(Folder *folder, Node *node) {
    const Shape before = node->outputs[0].shape;
    const bool was_known = node->outputs[0].data;
    TRY(node_infer(folder->graph, node, folder->error));
    if (node->output_count > 1 || !shape_equal(&before, &node->outputs[0].shape) ||
        (node->outputs[0].data && !was_known))
        for (int i = 0; i < node->output_count; i++)
            mark_consumers_stale(folder, &node->outputs[i]);
    return OVR_OK;
}

static Status fold_node(Folder *folder, Node *node) {
    if (!node->op->evaluate || node->output_count == 0)
        return OVR_OK;
    if (folder->states[node->id].stale)
        TRY(refresh(folder, node));
    if ((node->op->flags & OP_SINK) || (node->hints & HINT_UNFOLDED))
        return OVR_OK;
    if (is_view(node)) {
        Tensor view = value_tensor(node->inputs[0]);
        view.shape = node->outputs[0].shape;
        return become_constant(folder, node, &view, storage_behind(folder, node->inputs[0]));
    }
    if (node->output_count == 1 && node->outputs[0].data) {
        const Tensor inferred = value_tensor(&node->outputs[0]);
        return become_constant(folder, node, &inferred, NULL);
    }
    const bool knows_inputs =
        node->input_count == 0 || (node->inputs[0]->data && node_has_known_operands(node));
    if ((node->op->flags & OP_READS_SHAPE) || knows_inputs)
        return evaluate(folder, node);
    return picks_dimensions(node) ? pick_dimensions(folder, node) : OVR_OK;
}

Status fold_constants(Graph *graph, Error *error) {
    Arena tables = {0};
    Folder folder = {.graph = graph,
                     .states = ARENA_NEW(&tables, NodeState, graph->node_ids),
                     .state_count = graph->node_ids,
                     .error = error};
    REQUIRE_MEMORY(folder.states, error);
    Status status = OVR_OK;
    for (Node *node = graph->first; node && status == OVR_OK; node = node->next)
        status = fold_node(&folder, node);
    for (int i = 0; i < folder.state_count; i++)
        arena_absorb(graph->arena, &folder.states[i].own.arena);
    arena_free(&folder.scratch);
    arena_free(&tables);
    return status;
}
