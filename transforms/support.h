// What several passes ask of nodes and constants, and do to them.
#pragma once

#include "ops/builder.h"

// Whether the node's op is among names such as "Floor Ceiling".
bool node_is_any(const Node *node, const char *op_names);
// Whether it is a convolution or a matrix product.
bool node_is_product(const Node *node);
// Whether every input but the first is a constant.
bool node_has_constant_operands(const Node *node);
// Whether the elements of those inputs are known, which they may be before constants are folded.
bool node_has_known_operands(const Node *node);
// Whether output 0 is input 0's elements in the same order, under another shape.
bool node_only_reshapes(const Node *node);
// Whether an MVN or a reduction is known to work over all axes from `first` on, and no others.
bool node_spans_axes_from(const Node *node, int first);

// Output axis i is input axis axes[i].
typedef struct Permutation {
    int rank;
    int64_t axes[MAX_RANK];
} Permutation;

// False unless the node is a Transpose by a known and valid order.
bool node_permutation(const Node *node, Permutation *order);

// How far back a pass looks through nodes that change little.
enum { LONGEST_DETOUR = 16 };
// The value that this one repeats, in another type or shape.
const Value *value_origin(const Value *value);
// graph_add_op, with attributes that are already parsed.
Status add_op_with_attrs(Graph *graph, Node *before, const char *op, const void *attrs,
                         Value *const *inputs, int count, Node **node, Error *error);
// Gives the consumers of the node's one output another value, and removes the node.
void node_bypass(Graph *graph, Node *node, Value *replacement);
// Gives the node attributes of its own, which may be changed. NULL if memory runs out.
void *node_unshare_attrs(Graph *graph, Node *node);

// Fusions leave f64 alone: their constants and kernels are only as exact as f32.
static inline bool is_fusable_type(ElementType type) {
    return type_is_float(type) && type != OVR_F64;
}

// A constant's element. One with a single element gives it at any index.
double constant_at(const Value *constant, int64_t index);
// Whether every element is a whole number that the integer type holds.
bool tensor_holds_codes(const Tensor *numbers, ElementType type);
// Whether `operand` is a constant that broadcasts to `data` and is sure not to enlarge it.
bool constant_fits(const Value *operand, const Shape *data);

// The longest vector that a pass makes, whatever dimension a file claims.
enum { MOST_CHANNELS = 1 << 20 };

enum { EVERY_AXIS = -1, NO_SINGLE_AXIS = -2 };
// The one axis of `data` along which a constant that fits it varies. A single element suits
// EVERY_AXIS, and any other operand gives NO_SINGLE_AXIS.
int constant_axis(const Value *operand, const Shape *data);

// Adds a constant of zeros before a node. The caller may then set its `elements`.
Status add_blank_constant(Graph *graph, Node *before, ElementType type, Shape shape,
                          Tensor *elements, Value **value, Error *error);
// Adds one that holds a copy of the numbers, converted to `type`.
Status add_constant_copy(Graph *graph, Node *before, ElementType type, Tensor numbers,
                         Value **value, Error *error);
