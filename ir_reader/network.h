// A network as a file lists it: plain records, between a format's parser and the graph builder.
//
// Whatever a node will keep (names, layouts, spellings) lives in the model's arena, and the rest
// in scratch memory.
#pragma once

#include "ir_reader/names.h"
#include "ir_reader/reading.h"

typedef struct Layer Layer;

typedef struct InputPort {
    int64_t id;
    Layer *source; // NULL until an edge arrives
    int source_output;
} InputPort;

typedef struct OutputPort {
    int64_t id;
    Names names;
    const char *layout; // or NULL
    // What the file says, which counts only where inference cannot know better.
    ElementType type;
    const int64_t *dims;
    int rank;     // DYNAMIC if the dims are not kept
    Value *value; // of a layer in an old form, once it is built
} OutputPort;

typedef struct Network {
    Layer *layers; // in the file's order
    int layer_count;
    // Parameters and results are numbered in that order too.
    int parameter_count, result_count;
    Layer **by_id; // without layers that were added after network_index
    int id_count;
    // The layers that are needed, each after its sources.
    Layer **order;
    int order_count;
} Network;

typedef struct LayerBody {
    Network network;
    Body body; // all but the graph
} LayerBody;

typedef enum { LAYER_OP, LAYER_PARAMETER, LAYER_CONSTANT, LAYER_RESULT } LayerKind;

struct Layer {
    int64_t id;
    const char *name;
    int line;
    LayerKind kind;
    Spelling spelling;   // its opset is UNKNOWN_OPSET if `version` names none
    const char *version; // as written
    unsigned hints;
    InputPort *inputs;
    OutputPort *outputs;
    int input_count, output_count;
    LayerBody *bodies;
    int body_count;
    int port_index;     // a parameter's or result's place among its kind
    Names result_names; // if a result has names of its own
    const char *result_layout;
    // For a layer that holds its own weights, in a form that only legacy/ reads. Else NULL.
    const struct Element *old_form;
    const char *precision;
    Node *node; // once it is built
};

enum { UNKNOWN_OPSET = -1 };

// Returns `status`, after naming the layer in the error if it is a failure.
Status layer_blame(const Layer *layer, Status status, Error *error);

Shape port_shape(const OutputPort *port);

// Once the layers are filled in: numbers the parameters and results, and makes ids searchable.
Status network_index(Network *network, const Reading *reading);
// NULL if there is none.
Layer *network_find(const Network *network, int64_t id);
Status network_connect(Network *network, int64_t from_layer, int64_t from_port, int64_t to_layer,
                       int64_t to_port, Error *error);
// Once the edges are in: finds `order`.
Status network_sort(Network *network, const Reading *reading);
