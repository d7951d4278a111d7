// Fourier transforms over several axes. Complex tensors have a last axis of two.
#pragma once

#include "ops/op.h"

typedef struct FourierKind {
    bool inverse;
    bool real_input, real_output; // the spectrum is then halved along the last axis listed
} FourierKind;

// One axis: its input is trimmed or padded to `length`, transformed, and trimmed to `output`.
typedef struct FourierPass {
    int axis;
    int64_t length, output;
    bool halved;
} FourierPass;

typedef struct Fourier {
    FourierKind kind;
    Shape signal; // the input's shape, without the complex axis
    FourierPass passes[MAX_RANK];
    int count;
} Fourier;

// Without the axes' values, there are no passes.
Status fourier_describe(const OpCall *call, Fourier *transform);
