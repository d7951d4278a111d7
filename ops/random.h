// How the random ops are seeded.
#pragma once

#include "ops/op.h"
#include "ops/random_words.h"

typedef struct RandomAttrs {
    ElementType output_type;
    uint64_t seeds[2];
    bool like_pytorch;                // RandomUniform
    bool with_replacement, log_probs; // Multinomial
} RandomAttrs;

// Checks the limits of a RandomUniform, and seeds its generator.
Status random_uniform_start(const OpCall *call, RandomWords *random);
