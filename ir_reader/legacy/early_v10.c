// Old layers among those of a v10 file.
#include "core/text.h"
#include "ir_reader/legacy/legacy.h"
#include "ir_reader/legacy/records.h"
#include "ir_reader/legacy/translation.h"

#include <string.h>

const Element *legacy_form_in_v10(const Element *element, const Layer *layer) {
    const bool has_no_opset =
        text_alike(layer->version, "experimental") || text_alike(layer->version, "extension");
    const bool is_op = layer->spelling.opset != UNKNOWN_OPSET && !element_child(element, "blobs");
    const LayerForm *form = catalogue_find(legacy_type(element));
    // State and bodies had ops of their own by then.
    const bool fits = form && layer->kind == LAYER_OP && layer->output_count == 1 &&
                      layer->input_count > 0 && layer->body_count == 0 &&
                      strcmp(form->type, "Memory") != 0;
    return has_no_opset && !is_op && fits ? element : NULL;
}

// Inference comes later, so the ports have to say what the inputs are.
static Status declare_inputs(const Layer *layer, Value *const *inputs, Error *error) {
    for (int i = 0; i < layer->input_count; i++) {
        const OutputPort *port = &layer->inputs[i].source->outputs[layer->inputs[i].source_output];
        if (inputs[i]->type == OVR_UNDEFINED) {
            inputs[i]->type = port->type;
            inputs[i]->shape = port_shape(port);
        }
        REQUIRE(inputs[i]->type != OVR_UNDEFINED && shape_is_static(&inputs[i]->shape) &&
                    shape_count(&inputs[i]->shape),
                error, "input %d has no type or fixed shape", i);
        TRY(shape_check(&inputs[i]->shape, error));
    }
    return OVR_OK;
}

Status legacy_build_in_v10(Layer *layer, Value **inputs, Graph *graph, const Reading *reading) {
    TRY(layer_blame(layer, declare_inputs(layer, inputs, reading->error), reading->error));
    Value *output = NULL;
    layer->precision = type_precision_name(layer->outputs[0].type);
    TRY(translate_layer(layer, inputs, &output, graph, reading));
    // The layers that follow expect the declared type, on a node with one output.
    const ElementType type = layer->outputs[0].type ? layer->outputs[0].type : output->type;
    TRY(graph_add_convert(graph, NULL, output, type, &layer->node, reading->error));
    output->producer->name = layer->node->name;
    layer->node->name = layer->name;
    layer->node->hints |= type_is_narrow_float(type) ? HINT_NO_ROUNDING : 0;
    return OVR_OK;
}
