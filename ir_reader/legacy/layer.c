// What is done for every layer: its inputs are converted, and its outputs checked against the dims
// in the file, so that a misread attribute is an error and not a wrong result.
#include "ir_reader/legacy/records.h"
#include "ir_reader/legacy/translation.h"
#include "ops/infer.h"

#include <string.h>

ElementType working_type(ElementType declared) {
    return declared == OVR_I32 || declared == OVR_I64 ? declared : OVR_F32;
}

Status declared_shape(const OutputPort *port, Shape *shape, Error *error) {
    *shape = port_shape(port);
    REQUIRE(shape->rank != DYNAMIC, error, "a port has over %d dimensions", MAX_RANK);
    for (int axis = 0; axis < shape->rank; axis++)
        REQUIRE(shape->dims[axis] > 0, error, "a port has a <dim> that is not a positive number");
    return shape_check(shape, error);
}

// Old files store sizes and axes in the network's float type.
static Value *as_indices(Translation *t, Value *value) {
    const Tensor known = constant_of(value);
    if (!known.data || tensor_count(&known) > MOST_SHAPE_ELEMENTS)
        return converted(t, value, OVR_I64);
    int64_t indices[MOST_SHAPE_ELEMENTS];
    for (int64_t i = 0; i < tensor_count(&known); i++)
        indices[i] = tensor_get_int(&known, i);
    return emit_integers(t->emitter, known.shape, indices);
}

static Value *as_operand(Translation *t, Value *value, char letter) {
    const bool is_scalar = letter >= 'A' && letter <= 'Z';
    switch (is_scalar ? letter - 'A' + 'a' : letter) {
    case 'i': value = as_indices(t, value); break;
    case 'f': value = converted(t, value, OVR_F32); break;
    case 'o': value = converted(t, value, t->type); break;
    case 'b': value = converted(t, value, OVR_BOOLEAN); break;
    default: value = converted(t, value, working_type(value->type));
    }
    return is_scalar ? reshaped(t, value, &SCALAR_SHAPE) : value;
}

static void convert_inputs(Translation *t) {
    const char *letters = t->form->inputs;
    const int least = (int)strcspn(letters, "?+");
    if (!require(t, t->in_count >= least, "it has %d inputs, but needs at least %d", t->in_count,
                 least))
        return;
    for (int i = 0; i < t->in_count; i++) {
        letters += *letters == '?';
        letters -= *letters == '+';
        if (!require(t, *letters, "it has %d inputs, but takes at most %d", t->in_count, i))
            return;
        t->in[i] = as_operand(t, t->in[i], *letters++);
    }
}

static Shape without_ones(const Shape *shape) {
    Shape squeezed = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] != 1)
            squeezed.dims[squeezed.rank++] = shape->dims[axis];
    return squeezed;
}

// The old engine had no scalars, and was lax about dimensions of 1.
static Value *fit_shape(Translation *t, Value *value, const OutputPort *port) {
    Shape declared;
    if (!EMITTER_TRY(t->emitter, declared_shape(port, &declared, t->emitter->error)))
        return NULL;
    const Shape made = without_ones(&value->shape), wanted = without_ones(&declared);
    require(t, !shape_is_static(&value->shape) || shape_equal(&made, &wanted),
            "its output is %s in the file, but its inputs and attributes give %s",
            shape_text(&declared).text, shape_text(&value->shape).text);
    return reshaped(t, value, &declared);
}

// Each output comes from a node that has the name which the old engine gave the tensor.
static void finish_output(Translation *t, int index, int first_new_node) {
    const OutputPort *port = &t->layer->outputs[index];
    Value *value = converted(t, fit_shape(t, t->out[index], port), working_type(port->type));
    if (value && value->producer->id < first_new_node)
        value = APPLY(t, TEXT(t, "Convert-1 destination_type=%s", type_name(value->type)), value);
    t->out[index] = value;
    if (!value)
        return;
    const int count = value->producer->output_count > 1 ? 1 : t->out_count;
    const char *name = legacy_port_name(t->layer, index, count, t->emitter->graph->arena);
    if (emitter_has(t->emitter, (char *)name))
        value->producer->name = name;
}

static void translate(Translation *t) {
    const int first_new_node = t->emitter->graph->node_ids;
    if (t->out_count) {
        t->type = working_type(t->layer->outputs[0].type);
        emitter_note(t->emitter, declared_shape(t->layer->outputs, &t->shape, t->emitter->error));
    }
    convert_inputs(t);
    if (t->emitter->status != OVR_OK)
        return;
    Value *first =
        t->form->translate ? t->form->translate(t) : apply(t, t->form->op, t->in, t->in_count);
    for (int i = 0; i < t->out_count && t->emitter->status == OVR_OK; i++) {
        if (!t->out[i] && require(t, first->index + i < first->producer->output_count,
                                  "it cannot have %d outputs", t->out_count))
            t->out[i] = sibling(first, first->index + i);
        finish_output(t, i, first_new_node);
    }
}

// Converters wrote an empty string for a list that was not given.
static Status read_attributes(const Element *data, Spelling *spelling, const Reading *reading) {
    const int count = data ? data->tag.attribute_count : 0;
    Attribute *attributes = ARENA_NEW(reading->scratch, Attribute, count);
    REQUIRE_MEMORY(attributes, reading->error);
    spelling->attributes = attributes;
    for (int i = 0; i < count; i++)
        if (*data->tag.attributes[i].value)
            attributes[spelling->attribute_count++] = data->tag.attributes[i];
    return OVR_OK;
}

Status translate_layer(const Layer *layer, Value **inputs, Value **outputs, Graph *graph,
                       const Reading *reading) {
    Layer as_written = *layer;
    as_written.spelling = (Spelling){.type = legacy_type(layer->old_form)};
    TRY(read_attributes(legacy_data(layer->old_form), &as_written.spelling, reading));
    Error bad_attribute;
    AttributeReader reader = {
        .spelling = &as_written.spelling, .arena = reading->scratch, .error = &bad_attribute};
    Emitter emitter = {
        .graph = graph, .origin = layer->name, .line = layer->line, .error = reading->error};
    translate(&(Translation){.emitter = &emitter,
                             .attributes = &reader,
                             .form = catalogue_find(as_written.spelling.type),
                             .layer = layer,
                             .reading = reading,
                             .in = inputs,
                             .out = outputs,
                             .in_count = layer->input_count,
                             .out_count = layer->output_count});
    // A bad attribute is the cause of whatever followed.
    if (reader.status != OVR_OK) {
        *reading->error = bad_attribute;
        emitter.status = reader.status;
    }
    return layer_blame(&as_written, emitter.status, reading->error);
}
