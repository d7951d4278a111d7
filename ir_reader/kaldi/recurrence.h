// Builds a TensorIterator that runs its body once for each frame.
#pragma once

#include "ir_reader/kaldi/emitter.h"

// The last few frames of a value in the body, which are state between one run and the next.
typedef struct Memory {
    const NnetNode *node;
    int64_t frames;
    Value *state;  // outside the body
    Value *oldest; // inside it
    int parameter;
    int output;
} Memory;

typedef struct Recurrence {
    Emitter *emitter;
    Graph *outer, *body;
    Value **inputs;
    PortMap *input_maps, *output_maps;
    Memory *memories;
    int input_count, output_count, memory_count;
} Recurrence;

// Points the emitter at a new body.
Status recurrence_begin(Recurrence *loop, Emitter *emitter);
// The present frame of a value from outside.
Value *recurrence_import(Recurrence *loop, Value *outer);
// What a node of the body was some frames ago.
Value *recurrence_recall(Recurrence *loop, const NnetNode *node, int64_t frames);
// Gives a memory the present value of its node. Each needs that before the end.
void recurrence_remember(Recurrence *loop, Memory *memory, Value *present);
// Makes all frames of a value an output of the TensorIterator, and returns its index.
int recurrence_export(Recurrence *loop, Value *inner);
// Points the emitter back at the outer graph, and returns the TensorIterator's outputs.
Value *recurrence_end(Recurrence *loop);
