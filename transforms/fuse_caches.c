// Finds attention whose keys and values each come from a variable that only grows:
//
//     ReadValue -> [Gather by beam] -> Concat with the new rows -> [heads repeated] -> attention
//                                        `-> Assign
//
// Nothing else may read the elements on the way, as they will no longer lie in any tensor.
#include "core/text.h"
#include "ops/attention.h"
#include "ops/cache.h"
#include "transforms/passes.h"
#include "transforms/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP_AXIS = 2 };

typedef struct {
    Node *reader, *gather, *concat, *writer; // there may be no gather
    Value *repeated;                         // or NULL
    const Value *expanded;                   // the shape that repeats it
    int64_t group;
} CachePath;

typedef struct {
    Graph *graph;
    const char **accesses; // the variable of each ReadValue and Assign, sorted
    int access_count;
    Error *error;
} Fuser;

// ---- Matching ----

// The element of a vector of integers that is constant, or joined from parts; else `unknown`.
static int64_t known_item(const Value *vector, int64_t index, int64_t unknown) {
    const Tensor items = value_tensor(vector);
    if (items.data)
        return index < tensor_count(&items) ? tensor_get_int(&items, index) : unknown;
    const Node *node = vector->producer;
    for (int i = 0; node_is(node, "Concat") && i < node->input_count; i++) {
        const Value *part = node->inputs[i];
        const int64_t count = shape_count(&part->shape);
        if (count == DYNAMIC || index < count)
            return part->data ? known_item(part, index, unknown) : unknown;
        index -= count;
    }
    return unknown;
}

static bool is_only(const Value *constant, double number) {
    return constant->data && shape_count(&constant->shape) == 1 &&
           constant_at(constant, 0) == number;
}

// Whether its elements are read just so many times. Its shape may be read too.
static bool has_readers(const Value *value, int count) {
    for (const Use *use = value->uses; use && count >= 0; use = use->next)
        count -= !node_is(use->node, "ShapeOf");
    return count == 0;
}

// For Broadcast(x, shape) and x * Broadcast(1, shape), gives x and the shape.
static bool find_expansion(const Node *node, Value **x, const Value **shape) {
    const Node *broadcast = node;
    if (node->input_count != 2)
        return false;
    *x = node->inputs[0];
    if (node_is(node, "Multiply")) {
        const bool ones_first = node_is(node->inputs[0]->producer, "Broadcast");
        broadcast = node->inputs[!ones_first]->producer;
        *x = node->inputs[ones_first];
    }
    if (!node_is(broadcast, "Broadcast") || broadcast->input_count != 2)
        return false;
    *shape = broadcast->inputs[1];
    return (broadcast == node || is_only(broadcast->inputs[0], 1)) &&
           shape_equal(&(*shape)->shape, &SHAPE(CACHE_RANK + 1));
}

// Looks through [B,H,L,W] -> [B,H,1,L,W] -> [B,H,G,L,W] -> [B,H*G,L,W].
static Value *before_repeating(Value *value, CachePath *path) {
    const Node *reshape = value->producer;
    Value *unsqueezed;
    const Value *expanded;
    if (!node_is(reshape, "Reshape") || !has_readers(value, 1) ||
        !value_sole_consumer(reshape->inputs[0]) ||
        !find_expansion(reshape->inputs[0]->producer, &unsqueezed, &expanded))
        return value;
    const Node *unsqueeze = unsqueezed->producer;
    if (!node_is(unsqueeze, "Unsqueeze") || !is_only(unsqueeze->inputs[1], GROUP_AXIS) ||
        !value_sole_consumer(unsqueezed))
        return value;
    path->repeated = value;
    path->expanded = expanded;
    path->group = known_item(expanded, GROUP_AXIS, 0);
    return unsqueeze->inputs[0];
}

static bool expands_only_groups(const CachePath *path) {
    const int64_t *dims = path->reader->outputs[0].shape.dims;
    for (int axis = 0; axis < CACHE_RANK; axis++) {
        const int64_t wanted = known_item(path->expanded, axis + (axis >= GROUP_AXIS), 1);
        if (wanted != 1 && (wanted != dims[axis] || wanted == DYNAMIC))
            return false;
    }
    return true;
}

// The Reshape must merge the heads with their groups, and leave the rows as they are.
static bool repeats_heads(const CachePath *path) {
    if (!path->repeated)
        return true;
    const int64_t *dims = path->reader->outputs[0].shape.dims;
    const Value *target = path->repeated->producer->inputs[1];
    const int64_t batch = known_item(target, CACHE_BATCH, 0);
    return path->group > 0 && expands_only_groups(path) &&
           shape_equal(&target->shape, &SHAPE(CACHE_RANK)) &&
           path->repeated->shape.dims[CACHE_BATCH] != 0 && // a 0 that does not mean "as it is"
           (batch <= 0 || batch == dims[CACHE_BATCH] || batch == 1) &&
           known_item(target, CACHE_HEADS, 0) ==
               saturating_multiply(dims[CACHE_HEADS], path->group) &&
           known_item(target, CACHE_LENGTH, -1) == -1 &&
           known_item(target, CACHE_WIDTH, dims[CACHE_WIDTH]) == dims[CACHE_WIDTH];
}

static bool picks_beams(const Node *node) {
    return node_is(node, "Gather") && ((const GatherAttrs *)node->attrs)->batch_dims == 0 &&
           is_only(node->inputs[2], CACHE_BATCH) && node->inputs[1]->shape.rank == 1 &&
           node_is(node->inputs[1]->producer, "Parameter") && has_readers(&node->outputs[0], 1);
}

// For a variable that is both read and assigned.
static bool has_third_access(const Fuser *fuser, const char *id) {
    const char **found = bsearch(&id, fuser->accesses, fuser->access_count, sizeof id, text_order);
    const int64_t at = found - fuser->accesses;
    int count = 0;
    for (int64_t i = max_i64(at - 2, 0); i < min_i64(at + 3, fuser->access_count); i++)
        count += strcmp(fuser->accesses[i], id) == 0;
    return count > 2;
}

static bool is_growing_variable(const Fuser *fuser, const CachePath *path) {
    const Value *state = &path->reader->outputs[0];
    const int64_t *dims = state->shape.dims;
    return strcmp(node_variable_id(path->writer), node_variable_id(path->reader)) == 0 &&
           !has_third_access(fuser, node_variable_id(path->reader)) &&
           !path->writer->outputs[0].uses && has_readers(state, 1) &&
           (state->type == OVR_F32 || type_is_half(state->type)) &&
           state->shape.rank == CACHE_RANK && dims[CACHE_HEADS] > 0 &&
           dims[CACHE_LENGTH] == DYNAMIC && dims[CACHE_WIDTH] > 0 &&
           dims[CACHE_WIDTH] <= WIDEST_HEAD;
}

static bool find_path(const Fuser *fuser, Value *operand, CachePath *path) {
    *path = (CachePath){.group = 1};
    const Value *joined = before_repeating(operand, path);
    Node *concat = path->concat = joined->producer;
    if (!node_is(concat, "Concat") || concat->input_count != 2 || !has_readers(joined, 2) ||
        axis_from_start(((const ConcatAttrs *)concat->attrs)->axis, CACHE_RANK) != CACHE_LENGTH)
        return false;
    for (const Use *use = joined->uses; use; use = use->next)
        if (node_is(use->node, "Assign"))
            path->writer = use->node;
    path->reader = concat->inputs[0]->producer;
    if (picks_beams(path->reader)) {
        path->gather = path->reader;
        path->reader = path->gather->inputs[0]->producer;
    }
    return path->writer && node_is(path->reader, "ReadValue") && is_growing_variable(fuser, path) &&
           repeats_heads(path);
}

static bool is_plain_attention(const Node *node) {
    if (!node_is(node, "ScaledDotProductAttention") || node->input_count > ATTENTION_SINK ||
        node->inputs[ATTENTION_QUERY]->shape.rank != CACHE_RANK)
        return false;
    const int mask_rank =
        node->input_count > ATTENTION_MASK ? node->inputs[ATTENTION_MASK]->shape.rank : 0;
    return mask_rank >= 0 && mask_rank <= CACHE_RANK &&
           (node->input_count <= ATTENTION_SCALE || node->inputs[ATTENTION_SCALE]->data);
}

// ---- Rewriting ----

static Status add_reader(const Fuser *fuser, const CachePath *path, Node **reader) {
    Graph *graph = fuser->graph;
    const Value *state = &path->reader->outputs[0];
    ReadCacheAttrs attrs = {
        .variable = {.id = node_variable_id(path->reader), .shape = state->shape}};
    Value *inputs[2] = {path->reader->input_count ? path->reader->inputs[0] : NULL};
    Tensor empty;
    if (!inputs[0])
        TRY(add_blank_constant(graph, path->reader, state->type, shape_emptied(&state->shape),
                               &empty, &inputs[0], fuser->error));
    if (path->gather) {
        attrs.gather = *(const GatherAttrs *)path->gather->attrs;
        inputs[1] = path->gather->inputs[1];
        if (inputs[1]->producer != graph->first)
            graph_move_before(graph, inputs[1]->producer, graph->first);
    }
    return add_op_with_attrs(graph, path->reader, "ReadCache", &attrs, inputs, path->gather ? 2 : 1,
                             reader, fuser->error);
}

// ShapeOf(value) * factors, in the type that `asker` gives.
static Status add_scaled_shape(const Fuser *fuser, Node *asker, Value *value, const Shape *factors,
                               Value **product) {
    Node *node;
    TRY(add_op_with_attrs(fuser->graph, asker, "ShapeOf", asker->attrs, &value, 1, &node,
                          fuser->error));
    Value *inputs[2] = {&node->outputs[0]};
    TRY(add_constant_copy(fuser->graph, asker, inputs[0]->type,
                          (Tensor){OVR_I64, SHAPE(CACHE_RANK), (void *)factors->dims}, &inputs[1],
                          fuser->error));
    TRY(graph_add_op(fuser->graph, asker, "Multiply", inputs, 2, &node, fuser->error));
    *product = &node->outputs[0];
    return OVR_OK;
}

// Those who ask for the shape of all the rows get it from the old ones and the new ones.
static Status answer_shapes(const Fuser *fuser, const Value *asked, Value *old_rows,
                            Value *new_rows, int64_t group) {
    for (Use *use = asked->uses, *next; use; use = next) {
        next = use->next;
        Value *terms[2];
        if (!node_is(use->node, "ShapeOf"))
            continue;
        TRY(add_scaled_shape(fuser, use->node, old_rows, &SHAPE(0, 0, 1, 0), &terms[0]));
        TRY(add_scaled_shape(fuser, use->node, new_rows, &SHAPE(1, group, 1, 1), &terms[1]));
        TRY(node_rewrite(fuser->graph, use->node, "Add", terms, 2, fuser->error));
    }
    return OVR_OK;
}

// Leaves the old nodes to the attention alone.
static Status replace_path(const Fuser *fuser, const CachePath *path, Value **cache) {
    Node *reader;
    TRY(add_reader(fuser, path, &reader));
    Value *old_rows = &reader->outputs[READ_CACHE_AFTER];
    Value *new_rows = path->concat->inputs[1];
    value_replace_uses(&path->reader->outputs[0], &reader->outputs[READ_CACHE_BEFORE]);
    graph_prune(fuser->graph, path->reader);
    if (path->gather)
        node_bypass(fuser->graph, path->gather, old_rows);
    graph_remove(fuser->graph, path->writer);
    *cache = &reader->outputs[READ_CACHE_HANDLE];
    TRY(answer_shapes(fuser, &path->concat->outputs[0], old_rows, new_rows, 1));
    return path->repeated ? answer_shapes(fuser, path->repeated, old_rows, new_rows, path->group)
                          : OVR_OK;
}

// Some models cut their mask to the number of keys in every layer: mask[..., :keys].
static bool is_trimmed(const Value *mask) {
    const Node *node = mask->producer;
    return node_is(node, "Slice") && node->input_count == 5 && is_only(node->inputs[1], 0) &&
           !node->inputs[2]->data && is_only(node->inputs[3], 1) &&
           (is_only(node->inputs[4], -1) || is_only(node->inputs[4], mask->shape.rank - 1));
}

// The layers share one reading of their mask.
static Status read_mask(const Fuser *fuser, Node *attention, Value *mask, Value **outputs) {
    Node *reading = NULL;
    for (const Use *use = mask->uses; use && !reading; use = use->next)
        if (node_is(use->node, "ReadMask"))
            reading = use->node;
    if (!reading)
        TRY(graph_add_op(fuser->graph, attention, "ReadMask", &mask, 1, &reading, fuser->error));
    for (int i = 0; i < reading->output_count; i++)
        outputs[i] = &reading->outputs[i];
    return OVR_OK;
}

static Status fuse(const Fuser *fuser, Node *node, const CachePath *keys, const CachePath *values) {
    const int64_t *dims = keys->reader->outputs[0].shape.dims;
    CachedAttentionAttrs attrs = {.causal = ((const AttentionAttrs *)node->attrs)->causal,
                                  .heads = dims[CACHE_HEADS] * keys->group,
                                  .scale = node->input_count > ATTENTION_SCALE
                                               ? constant_at(node->inputs[ATTENTION_SCALE], 0)
                                               : 1 / sqrt((double)dims[CACHE_WIDTH])};
    Value *inputs[CACHED_MASK + 1] = {0};
    TRY(replace_path(fuser, keys, &inputs[CACHED_KEYS]));
    TRY(replace_path(fuser, values, &inputs[CACHED_VALUES]));
    inputs[ATTENTION_QUERY] = node->inputs[ATTENTION_QUERY];
    inputs[ATTENTION_KEY] = keys->concat->inputs[1];
    inputs[ATTENTION_VALUE] = values->concat->inputs[1];
    Value *mask = node->input_count > ATTENTION_MASK ? node->inputs[ATTENTION_MASK] : NULL;
    const bool has_mask = mask && mask->shape.rank > 0 && !attrs.causal;
    attrs.trims_mask = has_mask && is_trimmed(mask);
    if (has_mask)
        TRY(read_mask(fuser, node, attrs.trims_mask ? mask->producer->inputs[0] : mask,
                      &inputs[CACHED_SPANS]));
    TRY(node_rewrite(fuser->graph, node, "CachedAttention", inputs,
                     has_mask ? COUNT_OF(inputs) : CACHED_SPANS, fuser->error));
    *(CachedAttentionAttrs *)node->attrs = attrs;
    return OVR_OK;
}

static bool are_alike(const CachePath *keys, const CachePath *values) {
    return keys->reader != values->reader && keys->group == values->group &&
           keys->reader->outputs[0].shape.dims[CACHE_HEADS] ==
               values->reader->outputs[0].shape.dims[CACHE_HEADS];
}

Status fuse_caches(Graph *graph, Error *error) {
    Fuser fuser = {.graph = graph, .error = error};
    for (const Node *node = graph->first; node; node = node->next) {
        if (!node_is(node, "ReadValue") && !node_is(node, "Assign"))
            continue;
        fuser.accesses =
            arena_grow(graph->arena, fuser.accesses, fuser.access_count, sizeof(const char *));
        REQUIRE_MEMORY(fuser.accesses, error);
        fuser.accesses[fuser.access_count++] = node_variable_id(node);
    }
    if (fuser.access_count == 0)
        return OVR_OK;
    qsort(fuser.accesses, fuser.access_count, sizeof *fuser.accesses, text_order);
    for (Node *node = graph->first; node; node = node->next) {
        CachePath keys;
        CachePath values;
        if (is_plain_attention(node) && find_path(&fuser, node->inputs[ATTENTION_KEY], &keys) &&
            find_path(&fuser, node->inputs[ATTENTION_VALUE], &values) && are_alike(&keys, &values))
            TRY(fuse(&fuser, node, &keys, &values));
    }
    return OVR_OK;
}
