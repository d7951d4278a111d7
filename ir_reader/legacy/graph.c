#include "ir_reader/legacy/graph.h"

#include "ir_reader/build.h"
#include "ir_reader/legacy/legacy.h"
#include "ir_reader/legacy/records.h"
#include "ir_reader/legacy/translation.h"

#include <stdlib.h>
#include <string.h>

static Status build_parameter(Layer *layer, Graph *graph, const Reading *reading) {
    REQUIRE(layer->input_count == 0 && layer->output_count == 1, reading->error,
            "it must have one output and no input");
    Shape shape;
    TRY(declared_shape(layer->outputs, &shape, reading->error));
    const ElementType declared = layer->outputs[0].type;
    const bool takes_integers = graph == reading->model->graph && type_is_integer(declared);
    TRY(graph_add_parameter(graph, takes_integers ? declared : working_type(declared), &shape,
                            &layer->node, reading->error));
    layer->node->name = layer->name;
    layer->node->line = layer->line;
    layer->outputs[0].value = layer->node->outputs;
    return OVR_OK;
}

static Value *source_value(const InputPort *port) {
    return port->source->outputs[port->source_output].value;
}

static Status build_layer(const Layer *layer, Graph *graph, const Reading *reading) {
    Value **inputs =
        ARENA_NEW(reading->scratch, Value *, (int64_t)layer->input_count + layer->output_count);
    REQUIRE_MEMORY(inputs, reading->error);
    Value **outputs = inputs + layer->input_count;
    for (int i = 0; i < layer->input_count; i++)
        inputs[i] = source_value(&layer->inputs[i]);
    TRY(translate_layer(layer, inputs, outputs, graph, reading));
    for (int i = 0; i < layer->output_count; i++)
        layer->outputs[i].value = outputs[i];
    return OVR_OK;
}

Status legacy_build_layers(const Network *network, Graph *graph, const Reading *reading) {
    for (int i = 0; i < network->order_count; i++) {
        Layer *layer = network->order[i];
        if (layer->kind == LAYER_PARAMETER)
            TRY(layer_blame(layer, build_parameter(layer, graph, reading), reading->error));
        else if (layer->kind != LAYER_RESULT)
            TRY(build_layer(layer, graph, reading));
    }
    return OVR_OK;
}

static Status add_output(const InputPort *port, const Reading *reading) {
    Graph *graph = reading->model->graph;
    Value *value = source_value(port);
    Node *node;
    const ElementType type = working_type(value->type) == OVR_F32 ? OVR_F32 : OVR_I32;
    if (value->type != type) {
        TRY(graph_add_convert(graph, NULL, value, type, &node, reading->error));
        value = node->outputs;
    }
    TRY(graph_add_result(graph, value, &node, reading->error));
    node->name = legacy_port_name(port->source, port->source_output, port->source->output_count,
                                  graph->arena);
    REQUIRE_MEMORY(node->name, reading->error);
    return OVR_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Node *const *)a)->name, (*(Node *const *)b)->name);
}

// The old engine kept its inputs and outputs in maps, so they are in the order of their names.
static Status name_ports(Node **ports, int count, const char *role, const Reading *reading) {
    if (count > 1)
        qsort(ports, count, sizeof *ports, compare_names);
    for (int i = 0; i < count; i++) {
        REQUIRE(i == 0 || compare_names(&ports[i - 1], &ports[i]), reading->error,
                "two %s are named \"%.200s\"", role, ports[i]->name);
        Names names = {0};
        TRY(names_add(&names, ports[i]->name, &reading->model->arena, reading->error));
        ports[i]->outputs[0].names = names.items;
        ports[i]->outputs[0].name_count = names.count;
    }
    return OVR_OK;
}

// Means were subtracted in floats, whatever the type of the image.
static void make_images_float(const Network *network) {
    for (int i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        if (layer->kind == LAYER_PARAMETER && layer->output_count == 1)
            layer->outputs[0].type = working_type(layer->outputs[0].type);
    }
}

Status legacy_read(const Element *net, const InputMeans *means, const Reading *reading) {
    Graph *graph = reading->model->graph;
    Network network;
    TRY(legacy_parse_network(net, element_text(net, "precision", "FP32"), &network, reading));
    TRY(check_ops_supported(&network, reading->error));
    if (means->channel_count)
        make_images_float(&network);
    TRY(legacy_build_layers(&network, graph, reading));
    const Layer *result = &network.layers[network.layer_count - 1];
    REQUIRE(result->input_count > 0, reading->error, "the network has no output");
    for (int i = 0; i < result->input_count; i++)
        TRY(add_output(&result->inputs[i], reading));
    TRY(name_ports(graph->parameters, graph->parameter_count, "inputs", reading));
    TRY(name_ports(graph->results, graph->result_count, "outputs", reading));
    graph_prune_all(graph); // translation replaces some inputs, such as a Reshape's target
    return subtract_means(means, reading);
}
