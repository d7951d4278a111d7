// Sharing an op among the threads, when its inputs may turn out to be bad as it runs.
#pragma once

#include "devices/cpu/cpu.h"
#include "devices/cpu/layout/loops.h"

typedef struct Share Share;

// Does one share of the call, which is whole and has scratch memory of its own. It may fail only
// for lack of memory, or where the op's `evaluate` would: that then runs, to give the message.
typedef Status ShareFunction(OpCall *call, const Share *share);

struct Share {
    ShareFunction *run;
    int64_t count;
    const void *details; // for `run`, in the plan's memory; or NULL
    // These are filled in for `run`.
    int64_t index;
    const Kernels *kernels;
};

static inline Span share_of(const Share *share, int64_t items) {
    return even_part(items, share->count, share->index);
}

// Lowers the current node, on views from evaluation_views. If they are NULL, it does nothing.
void lower_in_shares(Planner *planner, const View *views, Share share, const char *kernel);
