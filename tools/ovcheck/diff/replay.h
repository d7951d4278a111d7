// Running the layers that compute one pair, on the inputs that they had in B.
#pragma once

#include "tools/ovcheck/diff/match.h"

typedef struct Replay {
    const Diff *diff;
    const Pair *pair;
    Arena *arena;
    Region a, b;
    Match match;
    Tensors inputs; // of A's region
    Tensor actual;  // what B gave
} Replay;

Status replay_prepare(Replay *replay, const Diff *diff, const Pair *pair, Arena *arena,
                      Error *error);
// What B had at the inputs of a region of either side, in the types of the region's ports.
Status replay_load_inputs(const Replay *replay, const Side *side, const Region *region,
                          Tensors *inputs, Error *error);

// A's region as a model, where each constant that differs from B's only by rounding is B's.
Status replay_model_rounded_alike(const Replay *replay, Model **model, Error *error);

// A's layers as they are, on A's device.
Status replay_as_written(const Replay *replay, Tensor *output, Error *error);
// A's layers with constants rounded alike.
Status replay_rounded_alike(const Replay *replay, const ovr_options *options, Tensors inputs,
                            Tensor *output, Error *error);
// B's own layers, on another device.
Status replay_b(const Replay *replay, const ovr_options *options, Tensor *output, Error *error);
