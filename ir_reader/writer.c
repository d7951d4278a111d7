#include "ir_reader/writer.h"

#include "core/bounds.h"
#include "ir_reader/hints.h"
#include "ir_reader/info_writer.h"
#include "ir_reader/names.h"
#include "ir_reader/weights_writer.h"
#include "ops/call.h"

#include <errno.h>
#include <string.h>

typedef struct {
    XmlWriter *xml;
    StoredConstants constants;
    Arena *scratch;
    Error *error;
} Writer;

static Status write_graph(const Writer *writer, const Graph *graph);

// Inputs are numbered from 0, and outputs carry on from there.
static int output_port_id(const Node *node, int output) {
    return node->input_count + output;
}

static Status write_names(const Writer *writer, const char *attribute, const Value *value) {
    const char *text = names_text(&(Names){value->names, value->name_count}, writer->scratch);
    REQUIRE_MEMORY(text, writer->error);
    if (*text)
        xml_attribute(writer->xml, attribute, text);
    return OVR_OK;
}

static void begin_info_entry(XmlWriter *xml, const char *name) {
    xml_begin(xml, "attribute");
    xml_attribute(xml, "name", name);
    xml_attribute(xml, "version", "0");
}

static void write_hints(XmlWriter *xml, const Node *node) {
    unsigned hints = node->hints;
    if (!hints)
        return;
    xml_begin(xml, "rt_info");
    for (int i = 0; i < COUNT_OF(HINT_SPELLINGS); i++) {
        if (hints & HINT_SPELLINGS[i].hint) {
            begin_info_entry(xml, HINT_SPELLINGS[i].name);
            xml_end(xml);
        }
        hints &= ~HINT_SPELLINGS[i].hint;
    }
    xml_end(xml);
}

static void begin_port(XmlWriter *xml, int id, const Value *value) {
    xml_begin(xml, "port");
    xml_int_attribute(xml, "id", id);
    xml_attribute(xml, "precision", type_precision_name(value->type));
}

static void end_port(XmlWriter *xml, const Value *value, const char *layout) {
    for (int axis = 0; axis < value->shape.rank; axis++)
        xml_int_element(xml, "dim", value->shape.dims[axis]);
    if (layout) {
        xml_begin(xml, "rt_info");
        begin_info_entry(xml, "layout");
        xml_attribute(xml, "layout", layout);
        xml_end(xml);
        xml_end(xml);
    }
    xml_end(xml);
}

static void write_inputs(XmlWriter *xml, const Node *node) {
    if (node->input_count == 0)
        return;
    xml_begin(xml, "input");
    for (int i = 0; i < node->input_count; i++) {
        begin_port(xml, i, node->inputs[i]);
        end_port(xml, node->inputs[i], NULL);
    }
    xml_end(xml);
}

// The model output that a value is, or else the value itself.
static const Value *as_model_output(const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (node_is(use->node, "Result"))
            return &use->node->outputs[0];
    return value;
}

static Status write_outputs(const Writer *writer, const Node *node) {
    xml_begin(writer->xml, "output");
    for (int i = 0; i < node->output_count; i++) {
        const Value *value = &node->outputs[i];
        const Value *output = as_model_output(value);
        // OpenVINO before 2025 looks for an output's names only here.
        const bool lends_names =
            value->name_count == 0 && node->input_count > 0 && value_sole_consumer(value);
        begin_port(writer->xml, output_port_id(node, i), value);
        TRY(write_names(writer, "names", lends_names ? output : value));
        end_port(writer->xml, value, value->layout ? value->layout : output->layout);
    }
    xml_end(writer->xml);
    return OVR_OK;
}

static void write_declaration(XmlWriter *xml, const Node *node) {
    const Value *value = &node->outputs[0];
    const char *bounded = parameter_bounded_shape(node);
    xml_attribute(xml, "element_type", type_name(value->type));
    xml_attribute(xml, "shape", bounded ? bounded : shape_list_text(&value->shape).text);
}

static void write_data(const Writer *writer, const Node *node) {
    XmlWriter *xml = writer->xml;
    const bool is_constant = node_is(node, "Constant");
    const bool is_declared = is_constant || node_is(node, "Parameter");
    if (!is_declared && node->spelling.attribute_count == 0)
        return;
    xml_begin(xml, "data");
    if (is_declared)
        write_declaration(xml, node);
    if (is_constant) {
        const StoredConstant *stored = find_stored_constant(&writer->constants, node->outputs);
        xml_int_attribute(xml, "offset", stored->offset);
        xml_int_attribute(xml, "size", stored->size);
    }
    for (int i = 0; !is_declared && i < node->spelling.attribute_count; i++)
        xml_attribute(xml, node->spelling.attributes[i].name, node->spelling.attributes[i].value);
    xml_end(xml);
}

static void write_map_entry(XmlWriter *xml, const char *side, int outer, const Node *inner,
                            const PortMap *map, const char *purpose) {
    xml_begin(xml, side);
    xml_int_attribute(xml, "external_port_id", outer);
    xml_int_attribute(xml, "internal_layer_id", inner->id);
    if (map && map->sliced) {
        xml_int_attribute(xml, "axis", map->axis);
        xml_int_attribute(xml, "start", map->start);
        xml_int_attribute(xml, "end", map->end);
        xml_int_attribute(xml, "stride", map->stride);
        xml_int_attribute(xml, "part_size", map->part_size);
    }
    if (purpose)
        xml_attribute(xml, "purpose", purpose);
    xml_end(xml);
}

static void write_port_map(XmlWriter *xml, const char *tag, const Node *node, const Body *body) {
    Node *const *parameters = body->graph->parameters;
    Node *const *results = body->graph->results;
    xml_begin(xml, tag);
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        write_map_entry(xml, "input", map->outer, parameters[map->inner], map, NULL);
    }
    for (int i = 0; i < body->output_count; i++) {
        const PortMap *map = &body->outputs[i];
        write_map_entry(xml, "output", output_port_id(node, map->outer), results[map->inner], map,
                        NULL);
    }
    if (body->iteration_parameter >= 0)
        write_map_entry(xml, "input", -1, parameters[body->iteration_parameter], NULL,
                        "current_iteration");
    if (body->condition_result >= 0)
        write_map_entry(xml, "output", -1, results[body->condition_result], NULL,
                        "execution_condition");
    xml_end(xml);
}

static void write_back_edges(XmlWriter *xml, const Body *body) {
    xml_begin(xml, "back_edges");
    for (int i = 0; i < body->back_edge_count; i++) {
        const BackEdge *edge = &body->back_edges[i];
        xml_begin(xml, "edge");
        xml_int_attribute(xml, "from-layer", body->graph->results[edge->result]->id);
        xml_int_attribute(xml, "to-layer", body->graph->parameters[edge->parameter]->id);
        xml_end(xml);
    }
    xml_end(xml);
}

static Status write_body(const Writer *writer, const Node *node, int index) {
    static const char *const TAGS[][2] = {
        {"body", "port_map"}, {"then_body", "then_port_map"}, {"else_body", "else_port_map"}};
    const bool is_loop = node->body_count == 1;
    const char *const *tags = TAGS[is_loop ? 0 : 1 + (index > 0)];
    write_port_map(writer->xml, tags[1], node, &node->bodies[index]);
    if (is_loop)
        write_back_edges(writer->xml, &node->bodies[index]);
    xml_begin(writer->xml, tags[0]);
    TRY(write_graph(writer, node->bodies[index].graph));
    xml_end(writer->xml);
    return OVR_OK;
}

static Status write_identity(const Writer *writer, const Node *node) {
    const char *type = node_is(node, "Constant") ? "Const" : node->spelling.type;
    int opset = node->spelling.opset;
    int version = 0;
    if (opset == 0)
        op_find(type, 0, &opset);
    if (opset == 0 || node->in_epilogue || op_find(type, opset, &version) != node->op)
        return UNSUPPORTED(writer->error, "IR has no such operation");
    const char *name =
        *node->name ? node->name : arena_printf(writer->scratch, "%s_%d", type, node->id);
    const char *opset_name = arena_printf(writer->scratch, "opset%d", opset);
    REQUIRE_MEMORY(name && opset_name, writer->error);
    xml_int_attribute(writer->xml, "id", node->id);
    xml_attribute(writer->xml, "name", name);
    xml_attribute(writer->xml, "type", type);
    xml_attribute(writer->xml, "version", opset_name);
    return OVR_OK;
}

static Status write_layer(const Writer *writer, const Node *node) {
    const bool is_result = node_is(node, "Result");
    xml_begin(writer->xml, "layer");
    TRY(node_blame(node, write_identity(writer, node), writer->error));
    if (is_result)
        TRY(write_names(writer, "output_names", &node->outputs[0]));
    write_data(writer, node);
    write_hints(writer->xml, node);
    write_inputs(writer->xml, node);
    if (!is_result)
        TRY(write_outputs(writer, node));
    for (int i = 0; i < node->body_count; i++)
        TRY(write_body(writer, node, i));
    xml_end(writer->xml);
    return OVR_OK;
}

static void write_edges(XmlWriter *xml, const Graph *graph) {
    xml_begin(xml, "edges");
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->input_count; i++) {
            const Value *value = node->inputs[i];
            xml_begin(xml, "edge");
            xml_int_attribute(xml, "from-layer", value->producer->id);
            xml_int_attribute(xml, "from-port", output_port_id(value->producer, value->index));
            xml_int_attribute(xml, "to-layer", node->id);
            xml_int_attribute(xml, "to-port", i);
            xml_end(xml);
        }
    }
    xml_end(xml);
}

// The order of the Parameter and Result layers is the order of the inputs and outputs.
static Status write_graph(const Writer *writer, const Graph *graph) {
    xml_begin(writer->xml, "layers");
    for (int i = 0; i < graph->parameter_count; i++)
        TRY(write_layer(writer, graph->parameters[i]));
    for (const Node *node = graph->first; node; node = node->next)
        if (!node_is(node, "Parameter") && !node_is(node, "Result"))
            TRY(write_layer(writer, node));
    for (int i = 0; i < graph->result_count; i++)
        TRY(write_layer(writer, graph->results[i]));
    xml_end(writer->xml);
    write_edges(writer->xml, graph);
    return OVR_OK;
}

static Status flush(FILE *stream, const char *what, Error *error) {
    if (fflush(stream) != 0 || ferror(stream))
        return IO_FAILURE(error, "cannot write the %s: %s", what, strerror(errno));
    return OVR_OK;
}

static Status write_net(const Writer *writer, const Model *model) {
    xml_begin(writer->xml, "net");
    xml_attribute(writer->xml, "name", model->name);
    xml_attribute(writer->xml, "version", "11");
    TRY(write_graph(writer, model->graph));
    TRY(write_model_info(writer->xml, model, writer->scratch, writer->error));
    xml_end(writer->xml);
    return OVR_OK;
}

static Status write_model(Writer *writer, const Model *model, FILE *xml, FILE *bin) {
    TRY(write_weights(model->graph, bin, writer->scratch, &writer->constants, writer->error));
    TRY(flush(bin, "weights", writer->error));
    xml_open(writer->xml, xml);
    const Status status = write_net(writer, model);
    const Status closed = xml_close(writer->xml, status == OVR_OK ? writer->error : &(Error){0});
    TRY(status);
    TRY(closed);
    return flush(xml, "XML", writer->error);
}

Status ir_write(const Model *model, FILE *xml, FILE *bin, Error *error) {
    Arena scratch = {0};
    Writer writer = {.xml = &(XmlWriter){0}, .scratch = &scratch, .error = error};
    const Status status = write_model(&writer, model, xml, bin);
    arena_free(&scratch);
    return status;
}
