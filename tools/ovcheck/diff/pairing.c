// Which of A's values is which of B's: ports first, then tensor names, layer names and position.
#include "tools/ovcheck/diff/diff.h"

#include "ops/op.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *first, const void *second) {
    return strcmp((*(const Node *const *)first)->name, (*(const Node *const *)second)->name);
}

static int by_name_and_place(const void *first, const void *second) {
    const int order = by_name(first, second);
    return order ? order : (*(const Node *const *)first)->id - (*(const Node *const *)second)->id;
}

// A run reports tensors by their layer's name, so repeats are renamed to "name#2" and so on.
static Status index_layers(Side *side, Arena *arena, Error *error) {
    Node **layers = ARENA_NEW(arena, Node *, side->model->graph->node_ids);
    REQUIRE_MEMORY(layers, error);
    int count = 0;
    for (Node *node = side->model->graph->first; node; node = node->next)
        if (!node_is(node, "Constant") && !node_is(node, "Result"))
            layers[count++] = node;
    qsort(layers, count, sizeof *layers, by_name_and_place);
    for (int i = 1, first = 0; i < count; i++) {
        if (strcmp(layers[i]->name, layers[first]->name) != 0) {
            first = i;
            continue;
        }
        layers[i]->name =
            arena_printf(&side->model->arena, "%s#%d", layers[i]->name, i - first + 1);
        REQUIRE_MEMORY(layers[i]->name, error);
    }
    qsort(layers, count, sizeof *layers, by_name);
    side->layers = (const Node **)layers;
    side->layer_count = count;
    return OVR_OK;
}

const Value *side_find_value(const Side *side, const char *layer, int output) {
    const Node *key = &(Node){.name = layer};
    const Node **found = bsearch(&key, side->layers, side->layer_count, sizeof key, by_name);
    return found && output < (*found)->output_count ? &(*found)->outputs[output] : NULL;
}

static Status prepare_side(Side *side, Arena *arena, Error *error) {
    const Graph *graph = side->model->graph;
    side->is_data = find_data_values(graph, arena);
    side->sightings = ARENA_NEW(arena, Sighting, graph->value_ids);
    side->pair_of = ARENA_NEW(arena, int, graph->value_ids);
    REQUIRE_MEMORY(side->is_data && side->sightings && side->pair_of, error);
    for (int i = 0; i < graph->value_ids; i++)
        side->pair_of[i] = -1;
    return index_layers(side, arena, error);
}

static void join(Diff *diff, const Value *a, const Value *b) {
    if (sighting_of(&diff->a, a)->partner || sighting_of(&diff->b, b)->partner)
        return;
    diff->a.sightings[a->id].partner = b;
    diff->b.sightings[b->id].partner = a;
}

static bool is_activation(const Side *side, const Value *value) {
    return side->is_data[value->id] && value->uses && !node_is(value->producer, "Parameter");
}

// Shape arithmetic is judged with the layer whose shape it sets.
static void join_data(Diff *diff, const Value *a, const Value *b) {
    if (is_activation(&diff->a, a) && is_activation(&diff->b, b) &&
        type_is_float(a->type) == type_is_float(b->type))
        join(diff, a, b);
}

// ---- Ports ----

static bool share_a_name(const Node *a, const Node *b) {
    for (int i = 0; i < a->outputs[0].name_count; i++)
        for (int j = 0; j < b->outputs[0].name_count; j++)
            if (strcmp(a->outputs[0].names[i], b->outputs[0].names[j]) == 0)
                return true;
    return false;
}

// For each of B's ports, the index of A's, or -1. Those without a common name pair in order.
static int *match_ports(Node *const *a, int a_count, Node *const *b, int b_count, Arena *arena) {
    int *matches = ARENA_NEW(arena, int, b_count);
    bool *taken = ARENA_NEW(arena, bool, a_count);
    if (!matches || !taken)
        return NULL;
    for (int j = 0; j < b_count; j++)
        matches[j] = -1;
    for (int pass = 0; pass < 2; pass++)
        for (int j = 0; j < b_count; j++)
            for (int i = 0; i < a_count && matches[j] < 0; i++)
                if (!taken[i] && (pass == 1 || share_a_name(a[i], b[j]))) {
                    matches[j] = i;
                    taken[i] = true;
                }
    return matches;
}

static Status pair_inputs(Diff *diff, Error *error) {
    const Graph *a = diff->a.model->graph, *b = diff->b.model->graph;
    const int count = a->parameter_count;
    REQUIRE(b->parameter_count == count, error, "A has %d input%s, but B has %d", count,
            plural(count), b->parameter_count);
    const int *matches = match_ports(a->parameters, count, b->parameters, count, &diff->arena);
    diff->b.inputs = (Tensors){ARENA_NEW(&diff->arena, Tensor, count), count};
    REQUIRE_MEMORY(matches && diff->b.inputs.items, error);
    diff->b.input_sources = matches;
    for (int i = 0; i < count; i++) {
        const Value *port = &b->parameters[i]->outputs[0];
        const Tensor *input = &diff->a.inputs.items[matches[i]];
        REQUIRE(shapes_compatible(&port->shape, &input->shape), error,
                "input \"%.200s\" of B takes %s, but A's is given %s", port->producer->name,
                shape_text(&port->shape).text, shape_text(&input->shape).text);
        diff->b.inputs.items[i] = *input;
        join(diff, &a->parameters[matches[i]]->outputs[0], port);
    }
    return OVR_OK;
}

// The outputs are paired as Result layers, apart from the values that feed them.
static Status pair_outputs(Diff *diff, Error *error) {
    const Graph *a = diff->a.model->graph, *b = diff->b.model->graph;
    const int *matches =
        match_ports(a->results, a->result_count, b->results, b->result_count, &diff->arena);
    REQUIRE_MEMORY(matches, error);
    for (int i = 0; i < b->result_count; i++)
        if (matches[i] >= 0)
            join(diff, &a->results[matches[i]]->outputs[0], &b->results[i]->outputs[0]);
    return OVR_OK;
}

// ---- Names ----

typedef struct {
    const char *name;
    const Value *value;
} NamedValue;

static int by_tensor_name(const void *first, const void *second) {
    return strcmp(((const NamedValue *)first)->name, ((const NamedValue *)second)->name);
}

static Status list_tensor_names(const Side *side, Arena *arena, NamedValue **list, int *count,
                                Error *error) {
    for (int layer = 0; layer < side->layer_count; layer++)
        for (int output = 0; output < side->layers[layer]->output_count; output++) {
            const Value *value = &side->layers[layer]->outputs[output];
            for (int i = 0; i < value->name_count; i++) {
                *list = arena_grow(arena, *list, *count, sizeof **list);
                REQUIRE_MEMORY(*list, error);
                (*list)[(*count)++] = (NamedValue){value->names[i], value};
            }
        }
    if (*list)
        qsort(*list, *count, sizeof **list, by_tensor_name);
    return OVR_OK;
}

static Status pair_by_tensor_name(Diff *diff, Error *error) {
    NamedValue *a = NULL, *b = NULL;
    int a_count = 0, b_count = 0;
    TRY(list_tensor_names(&diff->a, &diff->arena, &a, &a_count, error));
    TRY(list_tensor_names(&diff->b, &diff->arena, &b, &b_count, error));
    for (int i = 0, j = 0; i < a_count && j < b_count;) {
        const int order = by_tensor_name(&a[i], &b[j]);
        if (order == 0)
            join_data(diff, a[i].value, b[j].value);
        i += order <= 0;
        j += order >= 0;
    }
    return OVR_OK;
}

static void pair_by_layer_name(Diff *diff) {
    for (int layer = 0; layer < diff->b.layer_count; layer++) {
        const Node *node = diff->b.layers[layer];
        for (int i = 0; i < node->output_count; i++) {
            const Value *a = side_find_value(&diff->a, node->name, i);
            if (a)
                join_data(diff, a, &node->outputs[i]);
        }
    }
}

// Walks up from what is paired for as long as both graphs have the same ops.
static void pair_by_position(Diff *diff) {
    for (const Node *b = diff->b.model->graph->last; b; b = b->previous) {
        const Value *partner = NULL;
        for (int i = 0; i < b->output_count && !partner; i++)
            partner = sighting_of(&diff->b, &b->outputs[i])->partner;
        const Node *a = partner ? partner->producer : NULL;
        if (!a || a->op != b->op || a->input_count != b->input_count)
            continue;
        for (int i = 0; i < b->input_count; i++)
            if (a->inputs[i]->producer->op == b->inputs[i]->producer->op &&
                shapes_compatible(&a->inputs[i]->shape, &b->inputs[i]->shape))
                join_data(diff, a->inputs[i], b->inputs[i]);
    }
}

Status diff_pair_values(Diff *diff, Error *error) {
    TRY(prepare_side(&diff->a, &diff->arena, error));
    TRY(prepare_side(&diff->b, &diff->arena, error));
    TRY(pair_inputs(diff, error));
    TRY(pair_outputs(diff, error));
    TRY(pair_by_tensor_name(diff, error));
    pair_by_layer_name(diff);
    pair_by_position(diff);
    return OVR_OK;
}
