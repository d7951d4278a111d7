// One old layer on its way to today's ops, and the words that translations are written in.
//
// As with an emitter, the first failure sticks and values are NULL from then on. The inputs are
// never NULL. They and the declared outputs have static shapes with no empty dimension.
#pragma once

#include "ir_reader/emitter.h"
#include "ir_reader/legacy/catalogue.h"
#include "ir_reader/network.h"
#include "ir_reader/xml.h"

struct Translation {
    Emitter *emitter;
    AttributeReader *attributes; // those that are not empty
    const LayerForm *form;
    const Layer *layer;
    const Reading *reading;
    Value **in, **out;
    int in_count, out_count;
    // Of the first output. Everything is computed in f32, i32 or i64.
    ElementType type;
    Shape shape;
};

// Appends the layer's nodes to the graph. `inputs` is overwritten.
Status translate_layer(const Layer *layer, Value **inputs, Value **outputs, Graph *graph,
                       const Reading *reading);
// What a tensor that the file declares in this type is computed in.
ElementType working_type(ElementType declared);
Status declared_shape(const OutputPort *port, Shape *shape, Error *error);

// As EMITTER_REQUIRE, in less code.
bool require(Translation *t, bool condition, const char *format, ...) PRINTF_LIKE(3);
// Counts from the end if negative. Gives 0 on failure.
int checked_axis(Translation *t, int64_t axis, int rank);

// A pattern is an op spelled as for graph_add_op, in which "$name" stands for the layer's attribute
// of that name, and "$" alone for that of the same name. The first of several choices that exists
// is taken, as in "size=$local_size|$local-size|5". With none, the attribute is left out.
Value *apply(Translation *t, const char *pattern, Value *const *inputs, int count);
#define APPLY(t, pattern, ...)                                                                     \
    apply(t, pattern, (Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__})))
// Another output of the node that made `first`.
Value *sibling(Value *first, int index);

// Scratch text for patterns, which is "" on failure.
#define TEXT(t, ...) text_or_empty(t, arena_printf((t)->reading->scratch, __VA_ARGS__))
const char *text_or_empty(Translation *t, char *text);

Value *number(Translation *t, double value);
Value *number_as(Translation *t, ElementType type, double value);
Value *integers(Translation *t, const int64_t *values, int count);
// first, first + 1, ..., end - 1
Value *axis_range(Translation *t, int first, int end);
// The tensor's dimensions from `first` up to `end`, which follow if the model is reshaped.
Value *dims_of(Translation *t, Value *tensor, int first, int end);
// A scalar repeated, which takes no memory until the model is compiled.
Value *filled(Translation *t, Value *scalar, const Shape *shape);
// The same to dimensions that are computed, so that they follow if the model is reshaped.
Value *filled_to(Translation *t, Value *scalar, Value *dims);
// The elements, if the value is a Const layer of the file. Else `data` is NULL.
Tensor constant_of(const Value *value);

Value *converted(Translation *t, Value *value, ElementType type);
// If the first dimension stays, it is copied from the input, so that the batch can be changed.
Value *reshaped(Translation *t, Value *value, const Shape *shape);
// To [batch, everything else].
Value *flattened(Translation *t, Value *value);
// [1,count,1,...] in the rank of the first input.
Shape channel_shape(const Translation *t, int64_t count);

// The blob of this name, or any if the name is NULL. NULL if there is none.
const Element *find_blob(const Translation *t, const char *name);
// Fails unless the blob has exactly this type's bytes for the shape.
Value *blob_constant(Translation *t, const Element *blob, ElementType type, const Shape *shape);
// The blob's own precision, or else `fallback`.
ElementType blob_type(Translation *t, const Element *blob, const char *fallback);
// These three are for "weights" and "biases", which are a blob or, from v5 on, may be the input at
// `index` instead.
bool has_weights(const Translation *t, const char *name, int index);
Value *weights_of(Translation *t, const char *name, int index, const Shape *shape);
// A value for each channel of the first input, or one for all, shaped to broadcast.
Value *channel_weights(Translation *t, const char *name, int index);
