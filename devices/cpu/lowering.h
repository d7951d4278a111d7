// The ways in which the CPU device turns nodes into steps.
//
// Any source under devices/cpu may define `const Lowering NAME_lowerings[]`, ended by {0}. The
// build finds it. An op's lowerings are tried in the order of their table.
#pragma once

#include "devices/planner.h"

// What a node's output may be held in. CODES is any type, if the integer kernels are in use.
typedef enum { F32_ONLY, ANY_TYPE, CODES } LoweredTypes;

typedef struct Lowering {
    const char *op;
    LoweredTypes types;
    // Adds the steps for a node and returns true, or declines before it has changed anything.
    bool (*lower)(Planner *planner, const OpCall *call);
    bool is_special_case;        // so it goes before those of other tables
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
