// One time step of an RNN, GRU or LSTM.
#pragma once

#include "devices/cpu/product/product.h"
#include "ops/recurrent.h"

enum { MOST_ITEMS = 24 };

typedef struct RecurrentArgs {
    const Kernels *kernels;
    const RecurrentAttrs *attrs;
    const Node *node;
    int64_t items, times, directions, hidden;
    int64_t item_blocks;
    ElementType length_type;
    Ref projected; // [items, times, directions, gates * hidden]
    Ref bias, lengths, initial[2];
    Ref sequence, last[2]; // h and c
    StepWeights r[2];      // a GRU's candidate has its own
    const int32_t *a_columns;
} RecurrentArgs;

// The sequences of one task, as rows.
typedef struct Sequences {
    const RecurrentArgs *args;
    const StepContext *context;
    int64_t first_item, count, direction;
    int64_t width;        // of a row of gates
    float *gates;         // [count, width]
    float *h, *c, *spare; // each [count, hidden]
    const float *bias;
} Sequences;

// The gates come with the inputs' part in them. Updates `h` and `c`.
void step_cell(const Sequences *rows);
