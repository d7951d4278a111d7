// IR v7 files of one layer, from a short notation.
#pragma once

#include "core/model.h"

// Tensors are written as for tensor_from_text, with ';' between them.
typedef struct OldLayer {
    const char *type;
    const char *attributes; // as in XML
    const char *inputs;     // one that starts with '=' is a Const, and the others are the model's
    const char *blobs;      // the weights and then the biases, or NULL
    const char *outputs;    // their types and shapes are declared on the ports
} OldLayer;

enum { MOST_OLD_PORTS = 8 };

typedef struct OldFile {
    char *xml, *weights;
    size_t xml_size, weights_size;
    Tensor inputs[MOST_OLD_PORTS], outputs[MOST_OLD_PORTS];
    int input_count, output_count;
} OldFile;

// Everything in the result lives in the arena.
OldFile old_layer_file(const OldLayer *layer, Arena *arena);

// Each has a value that was worked out by hand. The list ends with {0}.
extern const OldLayer OLD_LAYER_CASES[];
