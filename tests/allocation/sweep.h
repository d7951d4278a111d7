// Repeating a use of the library with each of its allocations failing in turn.
//
// The call that meets the failure must return OVR_NO_MEMORY, and nothing may leak. Every failure is
// tried twice: memory stays short and everything is freed, or the call is simply made again, after
// which all results must be those of an undisturbed use.
#pragma once

#include "core/model.h"

enum { MOST_RUNS = 3, MOST_INPUTS = 16 };

typedef struct Runs {
    Tensor inputs[MOST_RUNS][MOST_INPUTS];
    int count;
} Runs;

typedef struct Sweeper {
    bool is_exhaustive; // else an allocation fails only if its chain of calls is new
    int64_t failures;   // tried so far
    int faults;         // found and printed so far
    const char *label;  // of the model, for messages
} Sweeper;

// Each returns the status of an undisturbed use.

// Reads IR of any version or a Kaldi .raw file, reshapes it, changes its precision, and writes it.
Status sweep_file(Sweeper *sweeper, const char *path, Error *error);
// Writes the model, and reads that from memory.
Status sweep_rewriting(Sweeper *sweeper, const Model *model, Error *error);
// Compiles, and makes the runs. It reads and writes the state after each, and observes the last.
Status sweep_inference(Sweeper *sweeper, const Model *model, const ovr_options *options,
                       const Runs *runs, Error *error);
