// A Rescale as plain numbers, for passes to reckon with.
#pragma once

#include "transforms/support.h"

typedef struct Factors {
    double scale, shift, y_scale;
} Factors;

typedef struct Rescale {
    Value *x, *y; // y may be NULL
    int axis;     // or EVERY_AXIS, with one set of factors
    int64_t count;
    Factors *factors;
    double low, high;
    ElementType type;
} Rescale;

// The graph being changed. Factors lie in `scratch`, which a pass resets between nodes.
typedef struct Editor {
    Graph *graph;
    Arena scratch;
    Error *error;
} Editor;

static inline Factors factors_at(const Rescale *rescale, int64_t index) {
    return rescale->factors[rescale->count == 1 ? 0 : index];
}

// One that changes nothing but the type, with `count` sets of factors to fill in.
Status rescale_start(Editor *editor, Value *x, int axis, int64_t count, ElementType type,
                     Rescale *rescale);
Status rescale_read(Editor *editor, const Node *node, Rescale *rescale);
Status rescale_add(Editor *editor, Node *before, const Rescale *rescale, Value **result);
Status rescale_replace(Editor *editor, Node *node, const Rescale *rescale);
// For a value that no layer of the file gives, so that nothing mistakes it for this one's.
Status name_as_part(Editor *editor, const Value *value, const Node *layer);

// Whether the node is a Rescale that only turns codes into floats.
bool dequantizes(const Node *node);
// Whether the op gives the same result on codes as on what they stand for.
bool moves_codes(const Node *node);
// The one axis of input 0 along which constant inputs from `first` on vary, EVERY_AXIS or
// NO_SINGLE_AXIS.
int operands_axis(const Node *node, int first);

static inline int64_t extent_along(const Value *value, int axis) {
    return axis == EVERY_AXIS ? 1 : value->shape.dims[axis];
}
