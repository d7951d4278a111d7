#include "ir_reader/network.h"

#include "core/text.h"
#include "ops/call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

Status layer_blame(const Layer *layer, Status status, Error *error) {
    if (status == OVR_OK)
        return status;
    const Node stand_in = {.name = layer->name, .line = layer->line, .spelling = layer->spelling};
    node_blame(&stand_in, status, error);
    return status;
}

Shape port_shape(const OutputPort *port) {
    Shape shape = {.rank = port->rank};
    for (int axis = 0; axis < port->rank; axis++)
        shape.dims[axis] = port->dims[axis];
    return shape;
}

static int compare_ids(const void *a, const void *b) {
    const Layer *left = *(Layer *const *)a;
    const Layer *right = *(Layer *const *)b;
    return (left->id > right->id) - (left->id < right->id);
}

// A name is repeated for each of its layer's ports, and ports that do not count up are searched.
static Status check_limits(const Layer *layer, Error *error) {
    enum { LONGEST_NAME = 4096, MOST_UNORDERED_PORTS = 4096 };
    if (strlen(layer->name) > LONGEST_NAME)
        return UNSUPPORTED(error, "its name is over %d bytes long", LONGEST_NAME);
    bool counts_up = true;
    for (int i = 1; layer->input_count > MOST_UNORDERED_PORTS && i < layer->input_count; i++)
        counts_up &= layer->inputs[i].id == saturating_add(layer->inputs[0].id, i);
    for (int i = 1; layer->output_count > MOST_UNORDERED_PORTS && i < layer->output_count; i++)
        counts_up &= layer->outputs[i].id == saturating_add(layer->outputs[0].id, i);
    return counts_up ? OVR_OK
                     : UNSUPPORTED(error, "it has over %d ports, and their ids do not count up",
                                   MOST_UNORDERED_PORTS);
}

Status network_index(Network *network, const Reading *reading) {
    network->by_id = ARENA_NEW(reading->scratch, Layer *, network->layer_count);
    REQUIRE_MEMORY(network->by_id, reading->error);
    network->id_count = network->layer_count;
    for (int i = 0; i < network->layer_count; i++) {
        Layer *layer = network->by_id[i] = &network->layers[i];
        TRY(layer_blame(layer, check_limits(layer, reading->error), reading->error));
        if (layer->kind == LAYER_PARAMETER)
            layer->port_index = network->parameter_count++;
        else if (layer->kind == LAYER_RESULT)
            layer->port_index = network->result_count++;
    }
    qsort(network->by_id, network->layer_count, sizeof(Layer *), compare_ids);
    for (int i = 1; i < network->layer_count; i++) {
        const Layer *first = network->by_id[i - 1];
        const Layer *second = network->by_id[i];
        REQUIRE(first->id != second->id, reading->error,
                "the layers on lines %d and %d both have id %" PRId64, first->line, second->line,
                first->id);
    }
    return OVR_OK;
}

Layer *network_find(const Network *network, int64_t id) {
    const Layer wanted = {.id = id};
    const Layer *key = &wanted;
    Layer **found = bsearch(&key, network->by_id, network->id_count, sizeof(Layer *), compare_ids);
    return found ? *found : NULL;
}

// Both kinds of port start with their id. Ids usually count up, so the search starts where that
// would put this one.
static int find_port(const void *ports, size_t port_size, int count, int64_t id) {
    const uint64_t guess = count ? (uint64_t)id - *(const uint64_t *)ports : 0;
    for (int i = 0; i < count; i++) {
        const int index = (int)((guess % count + i) % count);
        if (*(const int64_t *)((const char *)ports + index * port_size) == id)
            return index;
    }
    return -1;
}

Status network_connect(Network *network, int64_t from_layer, int64_t from_port, int64_t to_layer,
                       int64_t to_port, Error *error) {
    Layer *from = network_find(network, from_layer);
    Layer *to = network_find(network, to_layer);
    REQUIRE(from && to, error, "there is no layer with id %" PRId64, from ? to_layer : from_layer);
    const int output = find_port(from->outputs, sizeof(OutputPort), from->output_count, from_port);
    const int input = find_port(to->inputs, sizeof(InputPort), to->input_count, to_port);
    REQUIRE(output >= 0, error, "layer \"%.200s\" has no output port %" PRId64, from->name,
            from_port);
    REQUIRE(input >= 0, error, "layer \"%.200s\" has no input port %" PRId64, to->name, to_port);
    InputPort *port = &to->inputs[input];
    REQUIRE(!port->source || (port->source == from && port->source_output == output), error,
            "input port %" PRId64 " of layer \"%.200s\" already has an edge", to_port, to->name);
    port->source = from;
    port->source_output = output;
    return OVR_OK;
}

typedef struct {
    enum { UNSEEN, OPEN, PLACED } state;
    int next_input;
    Layer *waiting; // the consumer to return to
} Visit;

// Depth first, so that a branch is finished before the next begins and few tensors are live at
// once. The stack is threaded through the visits, since chains can be too deep for recursion.
static Status place_with_sources(Network *network, Visit *visits, Layer *root, Error *error) {
    if (visits[root - network->layers].state == PLACED)
        return OVR_OK;
    for (Layer *layer = root; layer;) {
        Visit *visit = &visits[layer - network->layers];
        visit->state = OPEN;
        if (visit->next_input == layer->input_count) {
            visit->state = PLACED;
            network->order[network->order_count++] = layer;
            layer = visit->waiting;
            continue;
        }
        const InputPort *port = &layer->inputs[visit->next_input++];
        if (!port->source)
            return layer_blame(
                layer, INVALID(error, "no edge leads to input port %" PRId64, port->id), error);
        Visit *source = &visits[port->source - network->layers];
        if (source->state == OPEN)
            return layer_blame(layer, INVALID(error, "it depends on its own output"), error);
        if (source->state == UNSEEN) {
            source->waiting = layer;
            layer = port->source;
        }
    }
    return OVR_OK;
}

static bool has_type(const Layer *layer, const char *type) {
    return text_alike(layer->spelling.type, type);
}

Status network_sort(Network *network, const Reading *reading) {
    Visit *visits = ARENA_NEW(reading->scratch, Visit, network->layer_count);
    network->order = ARENA_NEW(reading->scratch, Layer *, network->layer_count);
    REQUIRE_MEMORY(visits && network->order, reading->error);
    bool has_state = false;
    for (int i = 0; i < network->layer_count; i++)
        has_state = has_state || has_type(&network->layers[i], "Assign");

    // A variable is read before it is assigned, even if no edge says so.
    static const char *const ROOTS[] = {"Parameter", "Result", "ReadValue", "Assign"};
    for (int root = 0; root < (has_state ? 4 : 2); root++)
        for (int i = 0; i < network->layer_count; i++)
            if (has_type(&network->layers[i], ROOTS[root]))
                TRY(place_with_sources(network, visits, &network->layers[i], reading->error));
    return OVR_OK;
}
