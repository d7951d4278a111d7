#include "ir_reader/legacy/iterator.h"

#include "ir_reader/legacy/graph.h"
#include "ir_reader/legacy/records.h"

#include <inttypes.h>

typedef struct {
    Translation *t;
    const Network *network;
    Graph *graph;
} Inside;

// The tensor at the port that two attributes name. Ids may repeat between a layer's inputs and
// outputs, so `is_input` says where to look first.
static const OutputPort *find_inner(const Inside *inside, AttributeReader *reader,
                                    const char *layer_attribute, const char *port_attribute,
                                    bool is_input) {
    const int64_t id = attr_int(reader, attr_required(reader, layer_attribute), 0);
    const int64_t port_id = attr_int(reader, attr_required(reader, port_attribute), 0);
    const Layer *layer = network_find(inside->network, id);
    const int input = layer ? legacy_find_port(layer, true, port_id) : -1;
    const int output = layer ? legacy_find_port(layer, false, port_id) : -1;
    const OutputPort *found = output >= 0 ? &layer->outputs[output] : NULL;
    if (input >= 0 && (is_input || !found))
        found = &layer->inputs[input].source->outputs[layer->inputs[input].source_output];
    attr_check(reader, found && found->value,
               "the body has no layer %" PRId64 " with a port %" PRId64, id, port_id);
    return reader->status == OVR_OK ? found : NULL;
}

static int read_parameter(const Inside *inside, AttributeReader *reader,
                          const char *layer_attribute, const char *port_attribute) {
    const OutputPort *port = find_inner(inside, reader, layer_attribute, port_attribute, true);
    const bool is_parameter = port && node_is(port->value->producer, "Parameter");
    attr_check(reader, is_parameter, "its target is not an input of the body");
    // The parameters are the body's first nodes.
    return is_parameter ? port->value->producer->id : 0;
}

static int read_result(const Inside *inside, AttributeReader *reader, const char *layer_attribute,
                       const char *port_attribute) {
    const OutputPort *port = find_inner(inside, reader, layer_attribute, port_attribute, false);
    Node *result;
    if (port)
        reader->status = graph_add_result(inside->graph, port->value, &result, reader->error);
    return inside->graph->result_count - 1;
}

static int read_outer(const Layer *layer, AttributeReader *reader, bool is_input) {
    const int64_t id = attr_int(reader, attr_required(reader, "external_port_id"), 0);
    const int port = legacy_find_port(layer, is_input, id);
    attr_check(reader, port >= 0, "the layer has no such port %" PRId64, id);
    return port < 0 ? 0 : port;
}

// An axis of -1 meant none, and a negative stride alone meant from the end.
static void read_slicing(AttributeReader *reader, PortMap *map) {
    map->axis = attr_int(reader, "axis", -1);
    map->sliced = map->axis != -1;
    map->stride = attr_int_from(reader, "stride", 1, -INT32_MAX);
    map->part_size = attr_int(reader, "part_size", max_i64(map->stride, -map->stride));
    map->start = attr_int(reader, "start", 0);
    map->end = attr_int(reader, "end", -1);
    if (map->stride < 0 && map->start == 0 && map->end == -1) {
        map->start = -1;
        map->end = 0;
    }
}

static Status read_maps(const Inside *inside, bool is_input, const PortMap **list, int *count) {
    const Layer *layer = inside->t->layer;
    Error *error = inside->t->emitter->error;
    const Element *port_map = element_child(layer->old_form, "port_map");
    const char *side = is_input ? "input" : "output";
    *count = element_count(port_map, side);
    REQUIRE(is_input || *count == layer->output_count, error,
            "it has %d outputs, but its port map lists %d", layer->output_count, *count);
    PortMap *maps = ARENA_NEW(inside->graph->arena, PortMap, *count);
    REQUIRE_MEMORY(maps, error);
    *list = maps;
    int position = 0;
    FOR_EACH_CHILD (entry, port_map, side) {
        AttributeReader reader = element_reader(entry, error);
        const int outer = read_outer(layer, &reader, is_input);
        PortMap *map = &maps[is_input ? position++ : outer];
        attr_check(&reader, map->stride == 0, "it repeats an output");
        map->outer = outer;
        map->inner = (is_input ? read_parameter : read_result)(inside, &reader, "internal_layer_id",
                                                               "internal_port_id");
        read_slicing(&reader, map);
        attr_check(&reader, map->stride != 0, "its stride is 0");
        TRY(element_status(entry, &reader));
    }
    return OVR_OK;
}

static Status read_back_edges(const Inside *inside, Body *body) {
    Error *error = inside->t->emitter->error;
    const Element *list = element_child(inside->t->layer->old_form, "back_edges");
    BackEdge *edges = ARENA_NEW(inside->graph->arena, BackEdge, element_count(list, "edge"));
    REQUIRE_MEMORY(edges, error);
    body->back_edges = edges;
    FOR_EACH_CHILD (element, list, "edge") {
        AttributeReader reader = element_reader(element, error);
        BackEdge *edge = &edges[body->back_edge_count++];
        edge->result = read_result(inside, &reader, "from-layer", "from-port");
        edge->parameter = read_parameter(inside, &reader, "to-layer", "to-port");
        TRY(element_status(element, &reader));
    }
    return OVR_OK;
}

static Status build_body(Translation *t, Body *body) {
    Error *error = t->emitter->error;
    REQUIRE(t->layer->body_count, error, "it has no <body>");
    *body = body_of(graph_create(t->emitter->graph->arena));
    REQUIRE_MEMORY(body->graph, error);
    const Inside inside = {t, &t->layer->bodies->network, body->graph};
    TRY(legacy_build_layers(inside.network, body->graph, t->reading));
    TRY(read_maps(&inside, true, &body->inputs, &body->input_count));
    TRY(read_maps(&inside, false, &body->outputs, &body->output_count));
    TRY(read_back_edges(&inside, body));
    graph_prune_all(body->graph);
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        const ElementType type = body->graph->parameters[map->inner]->outputs[0].type;
        t->in[map->outer] = converted(t, t->in[map->outer], type);
    }
    return OVR_OK;
}

Value *translate_iterator(Translation *t) {
    Emitter *emitter = t->emitter;
    const NodeSpec spec = {.spelling = {.type = "TensorIterator", .opset = 1},
                           .inputs = t->in,
                           .input_count = t->in_count,
                           .output_count = t->out_count,
                           .bodies =
                               emitter_has(emitter, ARENA_NEW(emitter->graph->arena, Body, 1)),
                           .body_count = 1};
    Node *node;
    if (!EMITTER_TRY(emitter, build_body(t, spec.bodies)) ||
        !EMITTER_TRY(emitter, graph_add_node(emitter->graph, &spec, &node, emitter->error)))
        return NULL;
    return emitter_adopt(emitter, node);
}
