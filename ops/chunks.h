// Walks the inputs and output of an elementwise op a few hundred elements at a time, so that the op
// sees neither their types nor their broadcasting:
//
//     Chunks c;
//     chunks_open(&c, call);
//     while (chunks_next(&c))
//         for (int i = 0; i < c.count; i++)
//             c.out[i].real = c.in[0][i].real + c.in[1][i].real;
#pragma once

#include "core/strides.h"
#include "ops/number.h"
#include "ops/op.h"

enum { CHUNK_LENGTH = 256, CHUNK_INPUTS = 5 };

typedef struct Chunks {
    int count;
    Number in[CHUNK_INPUTS][CHUNK_LENGTH], out[CHUNK_LENGTH]; // each of its tensor's number_kind
    // The rest is the walk's own.
    OpCall *call;
    Shape lines;
    Strides strides[CHUNK_INPUTS];
    int64_t line[MAX_RANK], line_length, column, done, total;
} Chunks;

// The inputs broadcast by NumPy's rule.
void chunks_open(Chunks *chunks, OpCall *call);
// The same, as if they had these shapes.
void chunks_open_as(Chunks *chunks, OpCall *call, const Shape *shapes);
// The inputs broadcast as the call's ElementwiseAttrs say.
void chunks_open_aligned(Chunks *chunks, OpCall *call);
// Stores the previous chunk's output and loads the next one's inputs. False at the end.
bool chunks_next(Chunks *chunks);

// The variant of an op that applies a function to its one input.
typedef struct UnaryFunction {
    double (*real)(double x);
    // Without this, an integer result is the real one, rounded to nearest.
    Number (*integer)(ElementType type, Number x);
} UnaryFunction;

Status unary_evaluate(OpCall *call);
