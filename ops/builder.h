// Making and rewriting nodes. Every node is parsed and inferred as it is made.
#pragma once

#include "ops/op.h"

// Whatever it points to must live as long as the graph, except the array of inputs.
typedef struct NodeSpec {
    const char *name;
    int line;
    unsigned hints;
    Spelling spelling;
    Value *const *inputs;
    int input_count;
    int output_count; // only for an op whose outputs are OP_ANY
    Body *bodies;
    int body_count;
    Node *before; // or NULL, to go last
} NodeSpec;

Status graph_add_node(Graph *graph, const NodeSpec *spec, Node **node, Error *error);
// The same, but it leaves the outputs' types and shapes for node_infer to find later.
Status graph_declare_node(Graph *graph, const NodeSpec *spec, Node **inserted, Error *error);

// Reads a spelling from text such as "Clamp-1 min=0 max=6". Without "-1", the newest version.
Status spelling_parse(const char *text, Arena *arena, Spelling *spelling, Error *error);
// graph_add_node for such a text. The node takes the name and line of `before`, if there is one.
Status graph_add_op(Graph *graph, Node *before, const char *text, Value *const *inputs, int count,
                    Node **node, Error *error);
// A Convert of the value to `type`, named after the value's producer.
Status graph_add_convert(Graph *graph, Node *before, Value *value, ElementType type, Node **node,
                         Error *error);
// Declared as `type`, stored as `data` says. The elements are not copied.
Status graph_add_constant(Graph *graph, Node *before, ElementType type, const Tensor *data,
                          Value **value, Error *error);
// These two also append the node to the graph's ports.
Status graph_add_parameter(Graph *graph, ElementType type, const Shape *shape, Node **node,
                           Error *error);
Status graph_add_result(Graph *graph, Value *value, Node **node, Error *error);

// node_set_inputs, after which the producers that are left unused are removed.
Status node_replace_inputs(Graph *graph, Node *node, Value *const *inputs, int count, Error *error);
// Turns a node into another op that gives the same outputs. Its name, place and consumers stay,
// and producers that are left unused are removed. The caller may then fill in node->attrs.
Status node_rewrite(Graph *graph, Node *node, const char *text, Value *const *inputs, int count,
                    Error *error);
// Parses the node's attributes anew from another spelling of the same op.
Status node_respell(Graph *graph, Node *node, const Spelling *spelling, Error *error);
// Turns a node with one output into a constant in the same way.
Status node_make_constant(Graph *graph, Node *node, const Tensor *data, Error *error);
// Removes the node if nothing needs it, and then any of its producers that nothing needs.
void graph_prune(Graph *graph, Node *node);
void graph_prune_all(Graph *graph);

bool value_is_constant(const Value *value);
