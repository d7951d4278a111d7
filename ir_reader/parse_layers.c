// Layers, their ports and the edges between them.
#include "core/text.h"
#include "ir_reader/hints.h"
#include "ir_reader/legacy/legacy.h"
#include "ir_reader/names.h"
#include "ir_reader/parse.h"
#include "ops/op.h"

#include <string.h>

static Status keep_text(const char *text, const char **kept, const Reading *reading) {
    *kept = text ? arena_strdup(&reading->model->arena, text) : NULL;
    return *kept || !text ? OVR_OK : NO_MEMORY(reading->error);
}

static Status read_id(const Element *element, int64_t *id, Error *error) {
    AttributeReader reader = element_reader(element, error);
    *id = attr_int(&reader, attr_required(&reader, "id"), 0);
    return element_status(element, &reader);
}

// An entry of a layer's or a port's <rt_info>, or NULL.
static const Element *find_info(const Element *owner, const char *name) {
    FOR_EACH_CHILD (entry, element_child(owner, "rt_info"), "attribute")
        if (strcmp(element_text(entry, "name", ""), name) == 0)
            return entry;
    return NULL;
}

static Status read_layout(const Element *port, const char **layout, const Reading *reading) {
    return keep_text(element_text(find_info(port, "layout"), "layout", NULL), layout, reading);
}

static unsigned read_hints(const Element *layer) {
    unsigned hints = 0;
    for (int i = 0; i < COUNT_OF(HINT_SPELLINGS); i++)
        if (find_info(layer, HINT_SPELLINGS[i].name))
            hints |= HINT_SPELLINGS[i].hint;
    return hints;
}

static Status read_names(const Element *element, const char *attribute, Names *names,
                         const Reading *reading) {
    return names_parse(element_text(element, attribute, ""), &reading->model->arena, names,
                       reading->error);
}

Status parse_port(const Element *element, const char *precision, OutputPort *port, Error *error) {
    type_from_name(element_text(element, "precision", precision), &port->type);
    port->dims = element->dims;
    port->rank = element->dim_count <= MAX_RANK ? element->dim_count : DYNAMIC;
    return read_id(element, &port->id, error);
}

static Status read_output(const Element *element, const char *precision, OutputPort *port,
                          const Reading *reading) {
    TRY(parse_port(element, precision, port, reading->error));
    TRY(read_layout(element, &port->layout, reading));
    return read_names(element, "names", &port->names, reading);
}

static Status read_ports(const Element *element, Layer *layer, const Reading *reading) {
    const Element *inputs = element_child(element, "input");
    const Element *outputs = element_child(element, "output");
    layer->inputs = ARENA_NEW(reading->scratch, InputPort, element_count(inputs, "port"));
    layer->outputs = ARENA_NEW(reading->scratch, OutputPort, element_count(outputs, "port"));
    REQUIRE_MEMORY(layer->inputs && layer->outputs, reading->error);
    FOR_EACH_CHILD (port, inputs, "port")
        TRY(read_id(port, &layer->inputs[layer->input_count++].id, reading->error));
    FOR_EACH_CHILD (port, outputs, "port")
        TRY(read_output(port, layer->precision, &layer->outputs[layer->output_count++], reading));
    if (layer->kind != LAYER_RESULT)
        return OVR_OK;
    TRY(read_layout(element_child(inputs, "port"), &layer->result_layout, reading));
    return read_names(element, "output_names", &layer->result_names, reading);
}

static bool is_one_of(const char *text, const char *const *choices) {
    while (*choices && !text_alike(text, *choices))
        choices++;
    return *choices != NULL;
}

static int opset_of(const char *type, const char *version) {
    // Old converters wrote these before the ops had a place in an opset.
    static const char *const EARLY_OPSET2[] = {"MVN", "ROIPooling", "ReorgYolo", NULL};
    static const char *const EARLY_OPSET6[] = {"GRUCell", "RNNCell", "Proposal", NULL};
    static const char *const NO_OPSET[] = {"experimental", "extension", NULL};
    static const char DETECTRON[] = "ExperimentalDetectron";
    if (is_one_of(version, NO_OPSET) &&
        (is_one_of(type, EARLY_OPSET6) || text_starts_alike(type, DETECTRON, strlen(DETECTRON))))
        return 6;
    int64_t opset;
    if (!text_take(&version, "opset") || !text_take_int(&version, &opset) || *version ||
        opset < 1 || opset > NEWEST_OPSET)
        return UNKNOWN_OPSET;
    return opset == 1 && is_one_of(type, EARLY_OPSET2) ? 2 : (int)opset;
}

static LayerKind kind_of(const char *type) {
    if (text_alike(type, "Const") || text_alike(type, "Constant"))
        return LAYER_CONSTANT;
    if (text_alike(type, "Parameter"))
        return LAYER_PARAMETER;
    return text_alike(type, "Result") ? LAYER_RESULT : LAYER_OP;
}

static Status read_attributes(const Element *data, Spelling *spelling, const Reading *reading) {
    const int count = data ? data->tag.attribute_count : 0;
    Attribute *attributes = ARENA_NEW(&reading->model->arena, Attribute, count);
    REQUIRE_MEMORY(attributes, reading->error);
    for (int i = 0; i < count; i++) {
        TRY(keep_text(data->tag.attributes[i].name, &attributes[i].name, reading));
        TRY(keep_text(data->tag.attributes[i].value, &attributes[i].value, reading));
    }
    spelling->attributes = attributes;
    spelling->attribute_count = count;
    return OVR_OK;
}

static Status read_layer(const Element *element, Layer *layer, const Reading *reading) {
    AttributeReader reader = element_reader(element, reading->error);
    const char *type = attr_text(&reader, attr_required(&reader, "type"), "");
    layer->version = attr_text(&reader, attr_required(&reader, "version"), "");
    TRY(element_status(element, &reader));
    TRY(read_id(element, &layer->id, reading->error));
    TRY(keep_text(element_text(element, "name", ""), &layer->name, reading));
    TRY(keep_text(type, &layer->spelling.type, reading));
    layer->line = element->line;
    layer->precision = element_text(element, "precision", "UNSPECIFIED");
    layer->kind = kind_of(type);
    layer->spelling.opset = opset_of(type, layer->version);
    layer->hints = read_hints(element);
    TRY(read_attributes(element_child(element, "data"), &layer->spelling, reading));
    TRY(read_ports(element, layer, reading));
    TRY(parse_bodies(element, layer, reading));
    if (reading->model->ir_version == 10)
        layer->old_form = legacy_form_in_v10(element, layer);
    return OVR_OK;
}

static Status read_edge(const Element *element, Network *network, Error *error) {
    static const char *const ENDS[] = {"from-layer", "from-port", "to-layer", "to-port"};
    AttributeReader reader = element_reader(element, error);
    int64_t ends[COUNT_OF(ENDS)];
    for (int i = 0; i < COUNT_OF(ENDS); i++)
        ends[i] = attr_int(&reader, attr_required(&reader, ENDS[i]), 0);
    if (reader.status == OVR_OK)
        reader.status = network_connect(network, ends[0], ends[1], ends[2], ends[3], error);
    return element_status(element, &reader);
}

Status parse_edges(const Element *element, Network *network, Error *error) {
    FOR_EACH_CHILD (edge, element_child(element, "edges"), "edge")
        TRY(read_edge(edge, network, error));
    return OVR_OK;
}

Status find_layers(const Element *element, const Element **layers, Error *error) {
    *layers = element_child(element, "layers");
    REQUIRE(*layers, error, "line %d: <%s> has no <layers>", element->line, element->tag.type);
    return OVR_OK;
}

Status parse_network(const Element *element, Network *network, const Reading *reading) {
    const Element *layers;
    TRY(find_layers(element, &layers, reading->error));
    *network =
        (Network){.layers = ARENA_NEW(reading->scratch, Layer, element_count(layers, "layer"))};
    REQUIRE_MEMORY(network->layers, reading->error);
    FOR_EACH_CHILD (layer, layers, "layer")
        TRY(read_layer(layer, &network->layers[network->layer_count++], reading));
    TRY(network_index(network, reading));
    TRY(parse_edges(element, network, reading->error));
    return network_sort(network, reading);
}
