// The bodies of Loop, TensorIterator and If, and how they join the layer's ports.
#include "ir_reader/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The place among the body's parameters or results of the layer that the attribute names.
static int read_inner(AttributeReader *reader, const char *attribute, const Network *network,
                      LayerKind kind) {
    const int64_t id = attr_int(reader, attr_required(reader, attribute), 0);
    const Layer *layer = network_find(network, id);
    attr_check(reader, layer && layer->kind == kind, "the body has no %s with id %" PRId64,
               kind == LAYER_PARAMETER ? "Parameter" : "Result", id);
    return layer ? layer->port_index : 0;
}

static Status read_port_map(const Element *entry, const Network *network, LayerKind kind,
                            PortMap *map, Error *error) {
    AttributeReader reader = element_reader(entry, error);
    const int64_t outer = attr_int(&reader, attr_required(&reader, "external_port_id"), 0);
    map->outer = (int)clamp_i64(outer, -1, INT32_MAX);
    map->inner = read_inner(&reader, "internal_layer_id", network, kind);
    map->sliced = attr_has(&reader, "axis");
    map->axis = attr_int(&reader, "axis", 0);
    map->start = attr_int(&reader, "start", 0);
    map->end = attr_int(&reader, "end", -1);
    map->stride = attr_int(&reader, "stride", 1);
    map->part_size = attr_int(&reader, "part_size", 1);
    return element_status(entry, &reader);
}

// Reads the entries on one side. The one that has the `purpose` goes to `special`.
static Status read_port_maps(const Element *port_map, const Network *network, LayerKind kind,
                             PortMap **maps, int *count, int *special, const Reading *reading) {
    const char *side = kind == LAYER_PARAMETER ? "input" : "output";
    const char *purpose = kind == LAYER_PARAMETER ? "current_iteration" : "execution_condition";
    *maps = ARENA_NEW(&reading->model->arena, PortMap, element_count(port_map, side));
    REQUIRE_MEMORY(*maps, reading->error);
    *special = -1;
    FOR_EACH_CHILD (entry, port_map, side) {
        PortMap map;
        TRY(read_port_map(entry, network, kind, &map, reading->error));
        if (strcmp(element_text(entry, "purpose", ""), purpose) == 0)
            *special = map.inner;
        if (map.outer >= 0)
            (*maps)[(*count)++] = map;
    }
    return OVR_OK;
}

static Status read_inputs(const Element *port_map, const Layer *layer, LayerBody *parsed,
                          const Reading *reading) {
    Body *body = &parsed->body;
    PortMap *maps;
    TRY(read_port_maps(port_map, &parsed->network, LAYER_PARAMETER, &maps, &body->input_count,
                       &body->iteration_parameter, reading));
    body->inputs = maps;
    for (int i = 0; i < body->input_count; i++)
        REQUIRE(maps[i].outer < layer->input_count, reading->error,
                "its port map refers to input %d, but it has %d inputs", maps[i].outer,
                layer->input_count);
    return OVR_OK;
}

static int compare_outer(const void *a, const void *b) {
    return ((const PortMap *)a)->outer - ((const PortMap *)b)->outer;
}

static Status read_outputs(const Element *port_map, const Layer *layer, LayerBody *parsed,
                           const Reading *reading) {
    Body *body = &parsed->body;
    PortMap *maps;
    TRY(read_port_maps(port_map, &parsed->network, LAYER_RESULT, &maps, &body->output_count,
                       &body->condition_result, reading));
    body->outputs = maps;
    REQUIRE(body->output_count == layer->output_count, reading->error,
            "it has %d outputs, but its port map lists %d", layer->output_count,
            body->output_count);
    // Files count these ids from 0 or from the number of inputs, so only their order matters.
    qsort(maps, body->output_count, sizeof *maps, compare_outer);
    for (int i = 0; i < body->output_count; i++) {
        REQUIRE(i + 1 == body->output_count || maps[i].outer != maps[i + 1].outer, reading->error,
                "its port map lists output %d twice", maps[i].outer);
        maps[i].outer = i;
    }
    return OVR_OK;
}

static Status read_back_edges(const Element *list, LayerBody *parsed, const Reading *reading) {
    BackEdge *edges = ARENA_NEW(&reading->model->arena, BackEdge, element_count(list, "edge"));
    REQUIRE_MEMORY(edges, reading->error);
    parsed->body.back_edges = edges;
    FOR_EACH_CHILD (element, list, "edge") {
        AttributeReader reader = element_reader(element, reading->error);
        BackEdge *edge = &edges[parsed->body.back_edge_count++];
        edge->result = read_inner(&reader, "from-layer", &parsed->network, LAYER_RESULT);
        edge->parameter = read_inner(&reader, "to-layer", &parsed->network, LAYER_PARAMETER);
        TRY(element_status(element, &reader));
    }
    return OVR_OK;
}

static Status read_body(const Element *element, const char *body_tag, const char *map_tag,
                        Layer *layer, const Reading *reading) {
    const Element *body = element_child(element, body_tag);
    const Element *port_map = element_child(element, map_tag);
    REQUIRE(body && port_map, reading->error, "it has no <%s>", body ? map_tag : body_tag);
    LayerBody *parsed = &layer->bodies[layer->body_count++];
    TRY(parse_network(body, &parsed->network, reading));
    TRY(read_inputs(port_map, layer, parsed, reading));
    TRY(read_outputs(port_map, layer, parsed, reading));
    return read_back_edges(element_child(element, "back_edges"), parsed, reading);
}

static Status read_bodies(const Element *element, Layer *layer, const Reading *reading) {
    const bool branches = element_child(element, "then_body") != NULL;
    if (layer->kind != LAYER_OP || (!branches && !element_child(element, "body")))
        return OVR_OK;
    layer->bodies = ARENA_NEW(reading->scratch, LayerBody, 2);
    REQUIRE_MEMORY(layer->bodies, reading->error);
    if (!branches)
        return read_body(element, "body", "port_map", layer, reading);
    TRY(read_body(element, "then_body", "then_port_map", layer, reading));
    return read_body(element, "else_body", "else_port_map", layer, reading);
}

Status parse_bodies(const Element *element, Layer *layer, const Reading *reading) {
    return layer_blame(layer, read_bodies(element, layer, reading), reading->error);
}
