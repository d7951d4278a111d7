// Loops, branches and state: what inference and the runtime both need to know.
#pragma once

#include "ops/op.h"

// A Loop's own inputs. Its other inputs, and all of a TensorIterator's, only feed the body.
enum { LOOP_TRIP_COUNT, LOOP_CONDITION };

// How a sliced input is cut: pass i reads `size` items along `axis`, from first + i * step.
typedef struct Slicing {
    int axis;
    int64_t first, step, size;
    int64_t count; // of passes, or DYNAMIC
} Slicing;

Status loop_slicing(const PortMap *map, const Shape *shape, Slicing *slicing, Error *error);
// The shape in which an input reaches its parameter.
Status loop_parameter_shape(const PortMap *map, const Shape *input, Shape *parameter, Error *error);
// The most passes that these inputs allow, or DYNAMIC if their shapes and known values do not say.
// INT64_MAX if only the body's condition ends the loop.
Status loop_pass_limit(const Node *node, const Tensor *inputs, int64_t *limit, Error *error);
// Unless it has no condition, or one that is known to hold.
bool loop_may_stop_early(const Body *body);
// The shape in which a pass's result is concatenated, and the axis. A scalar counts as a vector.
Status loop_part_shape(const PortMap *map, const Shape *result, Shape *part, int *axis,
                       Error *error);
// The edge that feeds this parameter, or that leaves this result; else NULL.
const BackEdge *body_edge_to(const Body *body, int parameter);
const BackEdge *body_edge_from(const Body *body, int result);
// The body of an If or a Call that these inputs choose, or -1 if that is not yet known.
int branch_taken(const Node *node, const Tensor *inputs);

// Of ReadValue and Assign.
typedef struct VariableAttrs {
    const char *id;
    ElementType type; // or OVR_UNDEFINED, for that of the initial value
    bool has_shape;
    Shape shape;
} VariableAttrs;

// Of a node whose attributes are or begin with those.
static inline const char *node_variable_id(const Node *node) {
    return ((const VariableAttrs *)node->attrs)->id;
}
