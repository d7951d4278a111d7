// From an nnet3 network to a graph that takes any number of frames in each run.
#pragma once

#include "ir_reader/kaldi/recurrence.h"
#include "ir_reader/kaldi/timing.h"

typedef struct Delay {
    Value *source, *delayed;
    int64_t frames;
} Delay;

typedef struct Lowering {
    Emitter emitter;
    const Timetable *table;
    Value **values;       // by node
    Value *features;      // the input that sets the number of frames
    const NnetNode *node; // the one being lowered
    Recurrence *loop;     // or NULL, outside a body
    Delay *delays;        // room for one for each term
    int delay_count;
} Lowering;

static inline Value **value_of(const Lowering *lowering, const NnetNode *node) {
    return &lowering->values[node - lowering->table->nnet->nodes];
}

// Fills the graph with what `output` needs.
Status lower_network(Lowering *lowering, const NnetNode *output);

// These three give frames at a latency, as timing.h defines it.
Value *lower_descriptor(Lowering *lowering, const Descriptor *descriptor, int64_t latency);
// Joins the descriptors from `first` up to `end`, which may be NULL.
Value *lower_joined(Lowering *lowering, const Descriptor *first, const Descriptor *end,
                    int64_t latency);
Value *lower_constant(Lowering *lowering, float value, int64_t width);

// Whether a descriptor reads a node of the group that is being lowered.
bool reads_own_group(const Lowering *lowering, const Descriptor *descriptor);
// Between these two, ops go before the loop, where they take all frames at once.
Recurrence *leave_loop(Lowering *lowering);
Value *reenter_loop(Lowering *lowering, Recurrence *loop, Value *outer);
