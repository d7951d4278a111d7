#include "ir_reader/build.h"

#include "ir_reader/constants.h"
#include "ir_reader/legacy/legacy.h"
#include "ops/builder.h"

// The type and shape of a Parameter or Const. Early files give them only on the output port.
static Status read_declaration(const Layer *layer, Tensor *declared, Error *error) {
    REQUIRE(layer->input_count == 0 && layer->output_count == 1, error,
            "it must have one output and no input");
    AttributeReader reader = {.spelling = &layer->spelling, .error = error};
    *declared = (Tensor){.type = attr_type(&reader, "element_type", layer->outputs[0].type)};
    declared->shape = attr_shape(&reader, "shape", port_shape(&layer->outputs[0]));
    TRY(reader.status);
    return shape_check(&declared->shape, error);
}

static Status build_source(Layer *layer, Graph *graph, const Reading *reading) {
    Tensor declared;
    TRY(read_declaration(layer, &declared, reading->error));
    if (layer->kind == LAYER_PARAMETER) {
        // A body's parameters take their types from outside.
        if (declared.type == OVR_UNDEFINED && graph == reading->model->graph)
            return UNSUPPORTED(reading->error, "an input must have an element type");
        TRY(graph_add_parameter(graph, declared.type, &declared.shape, &layer->node,
                                reading->error));
    } else {
        Value *value;
        TRY(read_constant(&layer->spelling, &declared, reading));
        TRY(graph_add_constant(graph, NULL, declared.type, &declared, &value, reading->error));
        layer->node = value->producer;
    }
    layer->node->name = layer->name;
    layer->node->line = layer->line;
    layer->node->hints = layer->hints;
    layer->node->spelling = layer->spelling;
    return OVR_OK;
}

static Status find_inputs(const Layer *layer, NodeSpec *spec, const Reading *reading) {
    Value **inputs = ARENA_NEW(reading->scratch, Value *, layer->input_count);
    REQUIRE_MEMORY(inputs, reading->error);
    spec->inputs = inputs;
    spec->input_count = layer->input_count;
    for (int i = 0; i < layer->input_count; i++) {
        const InputPort *port = &layer->inputs[i];
        Node *source = port->source->node;
        REQUIRE(port->source_output < source->output_count && port->source->kind != LAYER_RESULT,
                reading->error, "input %d is output %d of layer \"%.200s\", which %s does not have",
                i, port->source_output, source->name, source->op->name);
        inputs[i] = &source->outputs[port->source_output];
    }
    return OVR_OK;
}

static Status build_bodies(const Layer *layer, NodeSpec *spec, const Reading *reading) {
    if (layer->body_count == 0)
        return OVR_OK;
    int version;
    const Op *op = op_find(layer->spelling.type, layer->spelling.opset, &version);
    REQUIRE(op->outputs == OP_ANY && (op->flags & OP_CONTROL), reading->error,
            "it cannot have a body");
    Arena *arena = &reading->model->arena;
    spec->bodies = ARENA_NEW(arena, Body, layer->body_count);
    REQUIRE_MEMORY(spec->bodies, reading->error);
    spec->body_count = layer->body_count;
    for (int i = 0; i < layer->body_count; i++) {
        spec->bodies[i] = layer->bodies[i].body;
        spec->bodies[i].graph = graph_create(arena);
        REQUIRE_MEMORY(spec->bodies[i].graph, reading->error);
        TRY(build_graph(&layer->bodies[i].network, spec->bodies[i].graph, reading));
    }
    return OVR_OK;
}

static Status build_op(Layer *layer, Graph *graph, const Reading *reading) {
    NodeSpec spec = {.name = layer->name,
                     .line = layer->line,
                     .hints = layer->hints,
                     .spelling = layer->spelling,
                     .output_count = layer->output_count};
    TRY(layer_blame(layer, find_inputs(layer, &spec, reading), reading->error));
    if (layer->old_form)
        return legacy_build_in_v10(layer, (Value **)spec.inputs, graph, reading);
    TRY(layer_blame(layer, build_bodies(layer, &spec, reading), reading->error));
    return graph_declare_node(graph, &spec, &layer->node, reading->error);
}

static void label_outputs(const Layer *layer) {
    for (int i = 0; i < layer->output_count && i < layer->node->output_count; i++) {
        Value *value = &layer->node->outputs[i];
        value->names = layer->outputs[i].names.items;
        value->name_count = layer->outputs[i].names.count;
        value->layout = layer->outputs[i].layout;
    }
}

static void label_result(const Layer *layer) {
    const Value *source = layer->node->inputs[0];
    Value *port = &layer->node->outputs[0];
    const bool has_own = layer->result_names.count > 0;
    port->names = has_own ? layer->result_names.items : source->names;
    port->name_count = has_own ? layer->result_names.count : source->name_count;
    port->layout = layer->result_layout ? layer->result_layout : source->layout;
}

Status build_graph(const Network *network, Graph *graph, const Reading *reading) {
    for (int i = 0; i < network->order_count; i++) {
        Layer *layer = network->order[i];
        if (layer->kind == LAYER_PARAMETER || layer->kind == LAYER_CONSTANT)
            TRY(layer_blame(layer, build_source(layer, graph, reading), reading->error));
        else
            TRY(build_op(layer, graph, reading));
        label_outputs(layer);
        if (layer->kind == LAYER_RESULT) {
            label_result(layer);
            TRY(graph_register_result(graph, layer->node, reading->error));
        }
    }
    return OVR_OK;
}
