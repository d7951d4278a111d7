// What is in the bags of EmbeddingBag and its kin.
#pragma once

#include "ops/op.h"

enum { BAG_TABLE, BAG_INDICES };

typedef struct Bags {
    int64_t count, width;
    int64_t picks;         // the elements of the indices
    int64_t *of_pick;      // its bag, or -1 for none
    int64_t *sizes;        // zeros, for the caller to count in
    const Tensor *weights; // of the picks, or NULL
    bool are_means;
} Bags;

// The lists are in scratch memory.
Status bags_open(const OpCall *call, Bags *bags);
// Writes the output's row for a bag with nothing in it.
Status bags_fill_empty(OpCall *call, const Bags *bags, int64_t bag);
