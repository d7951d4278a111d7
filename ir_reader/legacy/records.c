#include "ir_reader/legacy/records.h"

#include "core/text.h"
#include "ir_reader/legacy/catalogue.h"
#include "ir_reader/parse.h"

#include <stdlib.h>
#include <string.h>

// Before v4 it could be named after the layer, as <convolution_data> or <fc>.
const Element *legacy_data(const Element *layer) {
    static const char OTHERS[][12] = {"input",  "output", "blobs",    "weights",
                                      "biases", "body",   "port_map", "back_edges"};
    const Element *data = element_child(layer, "data");
    for (const Element *child = layer->first_child; child && !data; child = child->next) {
        data = child;
        for (int i = 0; i < COUNT_OF(OTHERS); i++)
            data = element_is(child, OTHERS[i]) ? NULL : data;
    }
    return data;
}

const char *legacy_type(const Element *layer) {
    const char *type = element_text(layer, "type", "");
    return text_alike(type, "Activation") ? element_text(legacy_data(layer), "type", type) : type;
}

const char *legacy_port_name(const Layer *layer, int port, int count, Arena *arena) {
    return count == 1 ? layer->name : arena_printf(arena, "%s.%d", layer->name, port);
}

// Both kinds of port start with their id.
static int compare_ports(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

int legacy_find_port(const Layer *layer, bool is_input, int64_t id) {
    const char *ports = is_input ? (const char *)layer->inputs : (const char *)layer->outputs;
    const size_t size = is_input ? sizeof(InputPort) : sizeof(OutputPort);
    const char *found = bsearch(&id, ports, is_input ? layer->input_count : layer->output_count,
                                size, compare_ports);
    return found ? (int)((found - ports) / size) : -1;
}

// Operands are in the order of their ports' ids.
static Status read_ports(const Element *list, const char *precision, OutputPort **ports, int *count,
                         const Reading *reading) {
    *ports = ARENA_NEW(reading->scratch, OutputPort, element_count(list, "port"));
    REQUIRE_MEMORY(*ports, reading->error);
    *count = 0;
    FOR_EACH_CHILD (element, list, "port")
        TRY(parse_port(element, precision, &(*ports)[(*count)++], reading->error));
    qsort(*ports, *count, sizeof(OutputPort), compare_ports);
    return OVR_OK;
}

// Gives layers that have a role in today's graph the type that network_sort looks for.
static void assign_role(const Element *element, Layer *layer) {
    const char *type = layer->spelling.type;
    if (text_alike(type, "Input")) {
        layer->kind = LAYER_PARAMETER;
        layer->spelling = (Spelling){.type = "Parameter", .opset = 1};
    } else if (text_alike(type, "Memory")) {
        layer->spelling.type = layer->input_count ? "Assign" : "ReadValue";
    }
    layer->old_form = catalogue_find(type) ? element : NULL;
}

static Status read_body(const Element *element, Layer *layer, const Reading *reading) {
    const Element *body = element_child(element, "body");
    if (!body)
        return OVR_OK;
    layer->bodies = ARENA_NEW(reading->scratch, LayerBody, 1);
    REQUIRE_MEMORY(layer->bodies, reading->error);
    layer->body_count = 1;
    return legacy_parse_network(body, layer->precision, &layer->bodies->network, reading);
}

// `inputs` receives the input ports with their types and dims.
static Status read_layer(const Element *element, const char *precision, Layer *layer,
                         OutputPort **inputs, const Reading *reading) {
    AttributeReader reader = element_reader(element, reading->error);
    const char *name = attr_text(&reader, "name", "");
    attr_required(&reader, "type");
    *layer = (Layer){.id = attr_int(&reader, attr_required(&reader, "id"), 0),
                     .name = arena_strdup(&reading->model->arena, name),
                     .line = element->line,
                     .spelling = {.type = legacy_type(element), .opset = UNKNOWN_OPSET},
                     .version = "old IR",
                     .precision = attr_text(&reader, "precision", precision)};
    TRY(element_status(element, &reader));
    TRY(read_ports(element_child(element, "input"), layer->precision, inputs, &layer->input_count,
                   reading));
    TRY(read_ports(element_child(element, "output"), layer->precision, &layer->outputs,
                   &layer->output_count, reading));
    layer->inputs = ARENA_NEW(reading->scratch, InputPort, layer->input_count);
    REQUIRE_MEMORY(layer->name && layer->inputs, reading->error);
    for (int i = 0; i < layer->input_count; i++)
        layer->inputs[i].id = (*inputs)[i].id;
    if (layer->output_count == 0 && !text_alike(layer->spelling.type, "Memory"))
        return layer_blame(layer, INVALID(reading->error, "it has no output"), reading->error);
    assign_role(element, layer);
    return layer_blame(layer, read_body(element, layer, reading), reading->error);
}

// An input port that no edge leads to is an input of the network.
static Status add_parameters(Network *network, Layer *layer, OutputPort *declared,
                             const Reading *reading) {
    for (int i = 0; i < layer->input_count; i++) {
        if (layer->inputs[i].source)
            continue;
        Layer *parameter = layer->inputs[i].source = &network->layers[network->layer_count++];
        *parameter =
            (Layer){.name = legacy_port_name(layer, i, layer->input_count, &reading->model->arena),
                    .line = layer->line,
                    .kind = LAYER_PARAMETER,
                    .spelling = {.type = "Parameter", .opset = 1},
                    .outputs = &declared[i],
                    .output_count = 1};
        REQUIRE_MEMORY(parameter->name, reading->error);
    }
    return OVR_OK;
}

static Status add_result(Network *network, const Reading *reading) {
    int64_t *first_port = ARENA_NEW(reading->scratch, int64_t, network->layer_count + 1);
    REQUIRE_MEMORY(first_port, reading->error);
    for (int i = 0; i < network->layer_count; i++)
        first_port[i + 1] = first_port[i] + network->layers[i].output_count;
    bool *is_used = ARENA_NEW(reading->scratch, bool, first_port[network->layer_count]);
    Layer result = {.name = "",
                    .kind = LAYER_RESULT,
                    .spelling = {.type = "Result", .opset = 1},
                    .inputs =
                        ARENA_NEW(reading->scratch, InputPort, first_port[network->layer_count])};
    REQUIRE_MEMORY(is_used && result.inputs, reading->error);
    for (int i = 0; i < network->layer_count; i++) {
        for (int j = 0; j < network->layers[i].input_count; j++) {
            const InputPort *port = &network->layers[i].inputs[j];
            is_used[first_port[port->source - network->layers] + port->source_output] = true;
        }
    }
    for (int i = 0; i < network->layer_count; i++)
        for (int j = 0; j < network->layers[i].output_count; j++)
            if (!is_used[first_port[i] + j])
                result.inputs[result.input_count++] = (InputPort){0, &network->layers[i], j};
    network->layers[network->layer_count++] = result;
    return OVR_OK;
}

Status legacy_parse_network(const Element *element, const char *precision, Network *network,
                            const Reading *reading) {
    const Element *layers;
    TRY(find_layers(element, &layers, reading->error));
    const int listed = element_count(layers, "layer");
    int64_t room = listed + 1;
    FOR_EACH_CHILD (layer, layers, "layer")
        room += element_count(element_child(layer, "input"), "port");
    *network = (Network){.layers = ARENA_NEW(reading->scratch, Layer, room)};
    OutputPort **inputs = ARENA_NEW(reading->scratch, OutputPort *, listed);
    REQUIRE_MEMORY(network->layers && inputs, reading->error);
    FOR_EACH_CHILD (layer, layers, "layer") {
        const int i = network->layer_count++;
        TRY(read_layer(layer, precision, &network->layers[i], &inputs[i], reading));
    }
    TRY(network_index(network, reading));
    TRY(parse_edges(element, network, reading->error));
    for (int i = 0; i < listed; i++)
        TRY(add_parameters(network, &network->layers[i], inputs[i], reading));
    TRY(add_result(network, reading));
    return network_sort(network, reading);
}
