// A variable that is held as a Cache: reading it for a run, reordering its beams, and keeping what
// the run has added.
#pragma once

#include "ops/cache.h"

// A zeroed one is ready.
typedef struct CachedState {
    Cache kept;
    Cache reordered; // beams are gathered here, as a run that fails must leave the state as it was
    bool is_reordered;   // in this run
    int64_t common_rows; // the first so many are the same in every item of both
} CachedState;

// Takes over the storage of a dense f32 tensor, and leaves another in exchange.
void cached_state_adopt(CachedState *state, const Shape *shape, Buffer *storage);
// These two copy from and to a dense tensor of any float type.
Status cached_state_load(CachedState *state, const Tensor *from, Error *error);
void cached_state_store(const CachedState *state, Tensor *to);

// The cache that a run is to add to. `beams` may be NULL.
Status cached_state_open(CachedState *state, const GatherAttrs *gather, const Tensor *beams,
                         Cache **cache, Error *error);
void cached_state_commit(CachedState *state);
void cached_state_free(CachedState *state);
