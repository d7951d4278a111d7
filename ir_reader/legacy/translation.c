#include "ir_reader/legacy/translation.h"

#include <string.h>

bool require(Translation *t, bool condition, const char *format, ...) {
    Emitter *emitter = t->emitter;
    if (!condition && emitter->status == OVR_OK) {
        va_list arguments;
        va_start(arguments, format);
        error_vformat(emitter->error, format, arguments);
        va_end(arguments);
        emitter->status = OVR_INVALID;
    }
    return condition && emitter->status == OVR_OK;
}

int checked_axis(Translation *t, int64_t axis, int rank) {
    int normal = 0;
    return EMITTER_TRY(t->emitter, axis_check(axis, rank, &normal, t->emitter->error)) ? normal : 0;
}

// Cuts up the value, which is the pattern's own copy.
static const char *choose_value(Translation *t, const Attribute *attribute) {
    char *choices = (char *)attribute->value;
    while (choices) {
        const char *choice = strsep(&choices, "|");
        if (*choice != '$')
            return choice;
        const char *value =
            attr_text(t->attributes, choice[1] ? choice + 1 : attribute->name, NULL);
        if (value)
            return emitter_has(t->emitter, arena_strdup(t->emitter->graph->arena, value));
    }
    return NULL;
}

Value *apply(Translation *t, const char *pattern, Value *const *inputs, int count) {
    Emitter *emitter = t->emitter;
    NodeSpec spec = {.inputs = inputs, .input_count = count, .output_count = t->out_count};
    if (!EMITTER_TRY(emitter, spelling_parse(pattern, emitter->graph->arena, &spec.spelling,
                                             emitter->error)))
        return NULL;
    Attribute *attributes = (Attribute *)spec.spelling.attributes;
    int kept = 0;
    for (int i = 0; i < spec.spelling.attribute_count; i++) {
        const char *value = choose_value(t, &attributes[i]);
        if (value)
            attributes[kept++] = (Attribute){attributes[i].name, value};
    }
    spec.spelling.attribute_count = kept;
    Node *node;
    if (!EMITTER_TRY(emitter, graph_add_node(emitter->graph, &spec, &node, emitter->error)))
        return NULL;
    return emitter_adopt(emitter, node);
}

Value *sibling(Value *first, int index) {
    return first ? &first->producer->outputs[index] : NULL;
}

const char *text_or_empty(Translation *t, char *text) {
    return emitter_has(t->emitter, text) ? text : "";
}

Value *number_as(Translation *t, ElementType type, double value) {
    int64_t storage = 0;
    Tensor scalar = {type, SCALAR_SHAPE, &storage};
    tensor_set_float(&scalar, 0, value);
    return emit_copy(t->emitter, scalar);
}

Value *number(Translation *t, double value) {
    return number_as(t, OVR_F32, value);
}

Value *integers(Translation *t, const int64_t *values, int count) {
    return emit_integers(t->emitter, SHAPE(count), values);
}

Value *axis_range(Translation *t, int first, int end) {
    int64_t axes[MAX_RANK];
    int count = 0;
    for (int axis = first; axis < end; axis++)
        axes[count++] = axis;
    return integers(t, axes, count);
}

Value *dims_of(Translation *t, Value *tensor, int first, int end) {
    return emit_slice(t->emitter, APPLY(t, "ShapeOf-3 output_type=i64", tensor), 0, first, end);
}

Value *filled_to(Translation *t, Value *scalar, Value *dims) {
    return APPLY(t, "Broadcast-3 mode=numpy", scalar, dims);
}

Value *filled(Translation *t, Value *scalar, const Shape *shape) {
    return filled_to(t, scalar, integers(t, shape->dims, shape->rank));
}

Tensor constant_of(const Value *value) {
    if (value->producer->hints & HINT_DECOMPRESSION)
        value = value->producer->inputs[0];
    return value_is_constant(value) ? value_tensor(value) : (Tensor){0};
}

Value *converted(Translation *t, Value *value, ElementType type) {
    if (!value || value->type == type)
        return value;
    if (type == OVR_BOOLEAN)
        return APPLY(t, "NotEqual-1", value, number_as(t, value->type, 0));
    return APPLY(t, TEXT(t, "Convert-1 destination_type=%s", type_name(type)), value);
}

Value *reshaped(Translation *t, Value *value, const Shape *shape) {
    if (!value || shape_equal(&value->shape, shape))
        return value;
    Shape target = *shape;
    if (target.rank > 0 && value->shape.rank > 0 && target.dims[0] == value->shape.dims[0])
        target.dims[0] = 0;
    return APPLY(t, "Reshape-1 special_zero=true", value, integers(t, target.dims, target.rank));
}

Value *flattened(Translation *t, Value *value) {
    if (!value || value->shape.rank == 2)
        return value;
    return APPLY(t, "Reshape-1 special_zero=true", value, integers(t, (int64_t[]){0, -1}, 2));
}

Shape channel_shape(const Translation *t, int64_t count) {
    Shape shape = {.rank = t->in[0]->shape.rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axis == (shape.rank > 1) ? count : 1;
    return shape;
}
