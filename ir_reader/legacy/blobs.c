// The weights that a layer holds itself: flat ranges of the .bin, with no shape.
#include "ir_reader/constants.h"
#include "ir_reader/legacy/translation.h"

#include <inttypes.h>
#include <string.h>

const Element *find_blob(const Translation *t, const char *name) {
    const Element *layer = t->layer->old_form;
    const Element *blobs = element_child(layer, "blobs");
    const Element *blob = !name ? (blobs ? blobs->first_child : NULL) : element_child(blobs, name);
    if (!blob)
        blob = element_child(layer, name ? name : "weights");
    return strcmp(element_text(blob, "size", "0"), "0") ? blob : NULL;
}

static int64_t blob_number(Translation *t, const Element *blob, const char *name) {
    if (t->emitter->status != OVR_OK)
        return 0;
    AttributeReader reader = element_reader(blob, t->emitter->error);
    const int64_t value = attr_int(&reader, name, 0);
    emitter_note(t->emitter, element_status(blob, &reader));
    return value;
}

ElementType blob_type(Translation *t, const Element *blob, const char *fallback) {
    const char *name = element_text(blob, "precision", fallback);
    ElementType type = OVR_UNDEFINED;
    type_from_name(name, &type);
    const bool is_known = type != OVR_UNDEFINED && type != OVR_STRING;
    return emitter_support(t->emitter, is_known, TEXT(t, "a blob of precision \"%.32s\"", name))
               ? type
               : OVR_F32;
}

Value *blob_constant(Translation *t, const Element *blob, ElementType type, const Shape *shape) {
    Emitter *emitter = t->emitter;
    const int64_t offset = blob_number(t, blob, "offset");
    const int64_t size = blob_number(t, blob, "size");
    Tensor tensor = {type, *shape};
    const char *bytes;
    if (!EMITTER_TRY(emitter, shape_check(shape, emitter->error)) ||
        !require(t, (size_t)size == tensor_bytes(&tensor),
                 "its <%.32s> have %" PRId64 " bytes, but %s%s takes %zu", blob->tag.type, size,
                 type_name(type), shape_text(shape).text, tensor_bytes(&tensor)) ||
        !EMITTER_TRY(emitter, read_weights(offset, size, &bytes, t->reading)))
        return NULL;
    tensor.data = (void *)bytes;
    Value *constant = emit_constant(emitter, &tensor);
    if (type != OVR_F16)
        return constant;
    Value *widened = converted(t, constant, OVR_F32);
    if (widened)
        widened->producer->hints |= HINT_DECOMPRESSION;
    return widened;
}

bool has_weights(const Translation *t, const char *name, int index) {
    return index < t->in_count || find_blob(t, name);
}

Value *weights_of(Translation *t, const char *name, int index, const Shape *shape) {
    if (index < t->in_count)
        return reshaped(t, t->in[index], shape);
    const Element *blob = find_blob(t, name);
    if (!require(t, blob, "it has no <%s>", name))
        return NULL;
    // Integers here were scaled by rules that the file does not hold.
    const ElementType type = blob_type(t, blob, t->layer->precision);
    emitter_support(t->emitter, type == OVR_F32 || type == OVR_F16,
                    TEXT(t, "%s for <%s>", type_name(type), name));
    return blob_constant(t, blob, type, shape);
}

static bool is_single(Translation *t, const char *name, int index) {
    if (index < t->in_count)
        return shape_count(&t->in[index]->shape) == 1;
    const Element *blob = find_blob(t, name);
    return blob && (size_t)blob_number(t, blob, "size") ==
                       type_bytes(blob_type(t, blob, t->layer->precision), 1);
}

Value *channel_weights(Translation *t, const char *name, int index) {
    const Shape *data = &t->in[0]->shape;
    const bool is_shared = data->rank == 0 || is_single(t, name, index);
    const Shape shape = channel_shape(t, is_shared ? 1 : data->dims[data->rank > 1]);
    return weights_of(t, name, index, &shape);
}
