// An nnet3 network as its file describes it: nodes, the descriptors that feed them, and components.
#pragma once

#include "ir_reader/kaldi/stream.h"

// Far beyond any real network. They bound the time and memory that a file can ask for.
enum {
    NNET_MOST_NODES = 4096,
    NNET_MOST_TERMS = 1 << 15, // in all descriptors together
    NNET_MOST_NESTING = 64,
    NNET_MOST_DIM = 1 << 18,
    NNET_MOST_CONTEXT = 4096,
};

typedef enum ComponentKind {
    COMPONENT_AFFINE,      // weights * x + offsets
    COMPONENT_SCALE_SHIFT, // scales * x + offsets, both repeated along the row
    COMPONENT_CONSTANT,    // scales[0], whatever the input
    COMPONENT_ACTIVATION,
    COMPONENT_NORMALIZE,
    COMPONENT_PRODUCT,
    COMPONENT_PERMUTE, // the weights list the columns to take
    COMPONENT_LSTM,    // the weights are the three peepholes
} ComponentKind;

// A matrix that a kind can do without may be empty.
typedef struct Component {
    const char *name; // first, to be sorted by
    ComponentKind kind;
    int64_t input_dim, output_dim;
    KaldiMatrix weights, scales, offsets;
    KaldiMatrix time_offsets; // the input is these frames joined, and input_dim counts them all
    const char *activation;   // as graph_add_op spells it
    int64_t block_dim;        // this and the next two are for COMPONENT_NORMALIZE
    double target_rms;
    bool adds_log_stddev;
} Component;

typedef enum DescriptorKind {
    DESCRIPTOR_APPEND,
    DESCRIPTOR_SUM,
    DESCRIPTOR_OFFSET,
    DESCRIPTOR_SCALE,
    DESCRIPTOR_CONST,
    DESCRIPTOR_IF_DEFINED,
    DESCRIPTOR_ROUND,
    DESCRIPTOR_REPLACE_INDEX,
    DESCRIPTOR_NODE,
} DescriptorKind;

typedef struct NnetNode NnetNode;

typedef struct Descriptor {
    DescriptorKind kind;
    struct Descriptor *part, *next; // its first argument, and the argument after itself
    NnetNode *node;
    int64_t amount; // Offset's frames, Round's modulus or Const's dimension
    float factor;   // Scale's factor or Const's value
} Descriptor;

// That a node reads another, at most `offset` frames ahead.
typedef struct Dependency {
    NnetNode *node;
    int64_t offset;
} Dependency;

typedef enum NnetNodeKind { NNET_INPUT, NNET_COMPONENT, NNET_DIM_RANGE, NNET_OUTPUT } NnetNodeKind;

struct NnetNode {
    const char *name; // first, to be sorted by
    NnetNodeKind kind;
    const char *line;
    const Component *component;
    Descriptor *input;
    Dependency *dependencies;
    int dependency_count;
    int64_t dim, first_column;
};

typedef struct Nnet {
    NnetNode *nodes; // both are sorted by name
    Component *components;
    int node_count, component_count, term_count;
} Nnet;

// Reads a .raw or .mdl file.
Status nnet_read(KaldiStream *stream, Nnet *nnet);
NnetNode *nnet_find_node(const Nnet *nnet, const char *name);
// The length of the name that starts the text.
size_t nnet_name_length(const char *text);
// Puts the node's name before the message of a failure.
Status nnet_blame(const NnetNode *node, Status status, Error *error);

// Reads from the token that names a component's type to the one that closes it.
Status component_read(KaldiStream *stream, Component *component);
// Sets a node's input and dependencies from the descriptor that starts the text.
Status descriptor_read(const char *text, Nnet *nnet, NnetNode *node, Arena *arena, Error *error);
