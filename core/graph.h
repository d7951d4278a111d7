// The graph: nodes in execution order, the values between them, and who uses each value.
// To make nodes, see ops/builder.h.
#pragma once

#include "core/tensor.h"

typedef struct Graph Graph;
typedef struct Node Node;
typedef struct Op Op;

// One input of one node.
typedef struct Use {
    Node *node;
    int input;
    struct Use *next;
    struct Use **link; // the pointer that points here
} Use;

typedef struct Value {
    Node *producer;
    int index; // among the producer's outputs
    int id;    // below graph->value_ids, for side tables
    ElementType type;
    Shape shape;
    // The elements, for a constant or for a small value that inference could work out; else NULL.
    // A float may be stored in another float type than it is declared in.
    const void *data;
    ElementType stored_type;
    const char *const *names; // sorted
    int name_count;
    const char *layout; // or NULL
    bool on_shape_path; // as of the last mark_shape_paths
    Use *uses;
} Value;

typedef struct Attribute {
    const char *name;
    const char *value;
} Attribute;

// How a node is written in a file. Only parsers and the writer look at it.
typedef struct Spelling {
    const char *type;
    int opset;
    const Attribute *attributes;
    int attribute_count;
} Spelling;

// Joins an input or output of a node to a parameter or result of its body.
typedef struct PortMap {
    int outer;
    int inner;
    bool sliced; // cut along `axis` on the way in, or concatenated on the way out
    int64_t axis, start, end, stride, part_size;
} PortMap;

typedef struct BackEdge {
    int result;
    int parameter;
} BackEdge;

typedef struct Body {
    Graph *graph;
    const PortMap *inputs, *outputs;
    const BackEdge *back_edges;
    int input_count, output_count, back_edge_count;
    int iteration_parameter; // receives the pass number, or -1
    int condition_result;    // says whether to go on, or -1
} Body;

// With no ports joined yet, no counter and no condition.
static inline Body body_of(Graph *graph) {
    return (Body){.graph = graph, .iteration_parameter = -1, .condition_result = -1};
}

enum NodeHint {
    HINT_DECOMPRESSION = 1 << 0, // a Convert that only widens stored weights
    HINT_PRECISE = 1 << 1,       // the file asks that its precision not be lowered
    HINT_NO_ROUNDING = 1 << 2,   // a Convert to a narrow float that changes only the declared type
    HINT_UNFOLDED = 1 << 3,      // a later pass wants its constant inputs as they are
};

struct Node {
    const Op *op;
    void *attrs; // the op's own struct; shared with clones, so not to be changed later
    const char *name;
    int id;   // below graph->node_ids, for side tables
    int line; // in the XML, or 0
    unsigned hints;
    Spelling spelling;
    Value **inputs;
    Use *input_uses;
    Value *outputs;
    int input_count, output_count;
    int use_count; // of all its outputs together

    Body *bodies; // for If, the then branch and the else branch
    int body_count;
    bool in_epilogue; // to be applied by the step that computes one of its inputs
    bool removed;
    Node *previous, *next;
};

struct Graph {
    Arena *arena;
    Arena *node_arena;  // of the nodes, values and uses alone; `arena`, unless this is a draft
    Node *first, *last; // producers come before their consumers
    // Each of these has one output, which carries the port's type, shape, names and layout.
    Node **parameters, **results;
    int parameter_count, result_count;
    int node_ids, value_ids;
    // How many more steps may be spent on computing things ahead of a run. A few bytes of a file
    // can ask for years of arithmetic, which must not be done while loading.
    int64_t spare_work;
};

Graph *graph_create(Arena *arena);
// Bodies are cloned too. Attributes, names and constants are shared with the original.
Status graph_clone(const Graph *graph, Arena *arena, Graph **clone, Error *error);
// A clone to be transformed, whose nodes lie in an arena that holds nothing else.
Status graph_draft(const Graph *graph, Arena *arena, Arena *node_arena, Graph **draft,
                   Error *error);
// Frees what transforming has left dead in a draft. Its nodes and values move, and get new ids.
Status graph_settle(Graph *graph, Error *error);

// A node with no op and no inputs yet, placed before `before`, or last if that is NULL.
Node *graph_insert(Graph *graph, Node *before, int output_count);
// Appends a copy of another graph's node, without its inputs.
Status graph_append_copy(Graph *graph, const Node *original, Node **copy, Error *error);
Status graph_register_parameter(Graph *graph, Node *node, Error *error);
Status graph_register_result(Graph *graph, Node *node, Error *error);
// The node's outputs must be unused. Its `next` stays valid, so a loop over the graph can go on.
void graph_remove(Graph *graph, Node *node);
void graph_move_before(Graph *graph, Node *node, Node *before);

Status node_set_inputs(Graph *graph, Node *node, Value *const *inputs, int count, Error *error);
void node_replace_input(Node *node, int input, Value *value);
void value_replace_uses(Value *old_value, Value *new_value);
// Makes every other consumer of the node's first input take the node's output instead.
void node_interpose(Node *node);
// The one node that uses the value, if it is used exactly once; else NULL.
Node *value_sole_consumer(const Value *value);

// The value as a tensor, with its elements if they are known.
static inline Tensor value_tensor(const Value *value) {
    return (Tensor){value->data ? value->stored_type : value->type, value->shape,
                    (void *)value->data};
}

// The attribute's text, or NULL.
const char *attributes_find(const Attribute *attributes, int count, const char *name);
const char *spelling_find(const Spelling *spelling, const char *name);
