// The ways in which the CPU device turns nodes into steps.
//
// Any source under devices/cpu may define `const Lowering NAME_lowerings[]`, ended by {0}. The
// build finds it. An op's lowerings are tried in the order of their table.
#pragma once

#include "devices/planner.h"

enum LoweringFlag {
    ANY_TYPE = 0,          // may hold the node's output
    F32_ONLY = 1 << 0,     // and no input may be empty
    CODES = 1 << 1,        // only if the integer kernels are in use
    SPECIAL_CASE = 1 << 2, // goes before the lowerings of other tables
};

typedef struct Lowering {
    const char *op;
    unsigned flags;
    // Adds the steps for a node and returns true, or declines before it has changed anything.
    bool (*lower)(Planner *planner, const OpCall *call);
    bool (*takes)(const Op *op); // in place of `op`, for a whole class of them
} Lowering;

// A node's lowerings, in the order in which they are tried.
typedef struct LoweringList {
    const Lowering *lowering;
    struct LoweringList *next;
} LoweringList;

// Returns a list for each node id, in the graph's arena, or NULL if there is no memory.
LoweringList **find_lowerings(const Graph *graph, bool uses_codes);
// False if they all decline.
bool try_lowerings(Planner *planner, const LoweringList *first, const OpCall *call);
