// Making allocations fail: those of the heap, mappings, and each piece of an arena.
// It serves one thread.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct FailurePlan {
    int64_t first;     // allocations before this one succeed
    bool spares_known; // so do those from a chain of calls that has been failed before
    bool is_lasting;   // every allocation after the failed one fails too
} FailurePlan;

void failures_start(FailurePlan plan);
// The number of the allocation that failed, or -1 if none did.
int64_t failures_stop(void);
// The calls that led to the last failure, as a command that prints their source lines.
const char *failure_trace(void);

// Heap blocks and mapped pages that are not yet freed. Only its differences mean anything.
int64_t allocations_held(void);
// All the bytes that the heap, mappings and arenas have been asked for so far.
int64_t bytes_requested(void);
