#include "runtime/state.h"

#include "ops/call.h"
#include "transforms/support.h"

#include <stdlib.h>
#include <string.h>

// A node's mention of a variable.
typedef struct {
    const char *id;
    int number; // of the variable, from 1; set only in the mention that a search for the id finds
} Mention;

typedef struct {
    Mention *sorted;
    int count;
} Mentions;

static bool is_access(const Node *node) {
    return node_is_any(node, "ReadValue ReadCache Assign");
}

static int compare_mentions(const void *a, const void *b) {
    return strcmp(((const Mention *)a)->id, ((const Mention *)b)->id);
}

static Status list_mentions(const Graph *graph, Mentions *mentions, Error *error) {
    for (const Node *node = graph->first; node; node = node->next) {
        if (!is_access(node))
            continue;
        mentions->sorted =
            arena_grow(graph->arena, mentions->sorted, mentions->count, sizeof(Mention));
        REQUIRE_MEMORY(mentions->sorted, error);
        mentions->sorted[mentions->count++].id = node_variable_id(node);
    }
    if (mentions->count)
        qsort(mentions->sorted, mentions->count, sizeof(Mention), compare_mentions);
    return OVR_OK;
}

static Mention *find_mention(const Mentions *mentions, const Node *access) {
    const Mention wanted = {node_variable_id(access)};
    return bsearch(&wanted, mentions->sorted, mentions->count, sizeof(Mention), compare_mentions);
}

const Value *variable_declaration(const VariableInfo *info) {
    return &(info->reader ? info->reader : info->writer)->outputs[0];
}

static Status note_access(VariableInfo *info, const Node *node, Error *error) {
    const Value *value = &node->outputs[0];
    const Value *declared = info->id ? variable_declaration(info) : value;
    info->id = node_variable_id(node);
    REQUIRE(value->type == declared->type, error, "variable \"%s\" is %s here and %s elsewhere",
            info->id, type_name(value->type), type_name(declared->type));
    if (node_is(node, "Assign")) {
        info->writer = node;
        return OVR_OK;
    }
    REQUIRE(!info->reader || shape_equal(&value->shape, &declared->shape), error,
            "variable \"%s\" is read with two shapes", info->id);
    info->reader = info->reader ? info->reader : node;
    info->is_cached = node_is(node, "ReadCache");
    return OVR_OK;
}

Status program_list_variables(Program *program, VariableInfo **variables, int *count,
                              Error *error) {
    Mentions mentions = {0};
    TRY(list_mentions(program->graph, &mentions, error));
    if (!mentions.count)
        return OVR_OK;
    for (const Node *node = program->graph->first; node; node = node->next) {
        if (!is_access(node))
            continue;
        Mention *mention = find_mention(&mentions, node);
        if (!mention->number) {
            *variables = arena_grow(program->graph->arena, *variables, *count, sizeof **variables);
            REQUIRE_MEMORY(*variables, error);
            mention->number = ++*count;
        }
        TRY(node_blame(node, note_access(&(*variables)[mention->number - 1], node, error), error));
    }
    for (int i = 0; i < program->stage_count; i++) {
        Stage *stage = &program->stages[i];
        if (stage->node && is_access(stage->node))
            stage->variable = find_mention(&mentions, stage->node)->number - 1;
    }
    return OVR_OK;
}

Status variable_check_shape(const VariableInfo *info, const Shape *shape, Error *error) {
    const Shape *declared = &variable_declaration(info)->shape;
    REQUIRE(shape_is_static(shape) && shapes_compatible(shape, declared), error,
            "variable \"%s\" has shape %s, and cannot take %s", info->id, shape_text(declared).text,
            shape_text(shape).text);
    return OVR_OK;
}

Status variable_get(Variable *variable, const VariableInfo *info, Tensor *tensor, Error *error) {
    const Value *declared = variable_declaration(info);
    if (variable->is_set && info->is_cached) {
        *tensor = (Tensor){declared->type, variable->cached.kept.shape, NULL};
        TRY(tensor_reserve(tensor, &variable->exported, error));
        cached_state_store(&variable->cached, tensor);
        return OVR_OK;
    }
    Tensor source = variable->tensor;
    if (!variable->is_set) {
        const Value *initial =
            info->reader && info->reader->input_count ? info->reader->inputs[0] : NULL;
        REQUIRE(!initial || initial->data, error,
                "variable \"%s\" has no value until the model has run", info->id);
        source = initial ? value_tensor(initial)
                         : (Tensor){declared->type, shape_emptied(&declared->shape), NULL};
    }
    *tensor = source;
    if (variable->is_set && source.type == declared->type)
        return OVR_OK;
    tensor->type = declared->type;
    TRY(tensor_reserve(tensor, &variable->exported, error));
    if (source.data)
        tensor_copy(tensor, 0, &source, 0, tensor_count(tensor));
    else
        tensor_clear(tensor);
    return OVR_OK;
}

Status variable_set(Variable *variable, const VariableInfo *info, ElementType precision,
                    const Tensor *tensor, Error *error) {
    const ElementType type = variable_declaration(info)->type;
    REQUIRE(tensor->type == type, error, "variable \"%s\" is %s, and cannot take %s", info->id,
            type_name(type), type_name(tensor->type));
    TRY(shape_check(&tensor->shape, error));
    TRY(variable_check_shape(info, &tensor->shape, error));
    REQUIRE(tensor_has_values(tensor), error, "the tensor for variable \"%s\" has no data",
            info->id);
    // A new buffer, as the tensor may be this variable's own, and a failure must leave it whole.
    Buffer storage = {0};
    Tensor held = {type_computed_in(type, precision), tensor->shape, NULL};
    TRY(tensor_reserve(&held, &storage, error));
    tensor_copy(&held, 0, tensor, 0, tensor_count(tensor));
    if (info->is_cached)
        cached_state_adopt(&variable->cached, &held.shape, &storage);
    else
        buffer_swap(&variable->storage, &storage);
    buffer_free(&storage);
    variable->tensor = held;
    variable->is_set = true;
    return OVR_OK;
}

void variable_free(Variable *variable) {
    buffer_free(&variable->storage);
    cached_state_free(&variable->cached);
    buffer_free(&variable->exported);
}
