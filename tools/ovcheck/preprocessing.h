// Searching for the preparation of an input that makes a model give a known result.
#pragma once

#include "tools/ovcheck/engine.h"
#include "tools/ovcheck/wording.h"

typedef struct Trial {
    const Tensors *steps; // the inputs of each run, in order
    int step_count;
    const Tensor *wanted;
    // Runs such steps, and gives the tensor that should equal `wanted`.
    Status (*run)(void *context, const Tensors *steps, Arena *arena, Tensor *output, Error *error);
    void *context;
} Trial;

// Tries swapped colours, another layout and the usual means and scales on one input, both applied
// and undone, and then fits a mean and a scale. Adds words that follow "the input is first", and
// leaves `words` alone if it finds nothing. Gives up after some seconds.
Status find_preprocessing(const Trial *trial, int input, Line *words, Error *error);
