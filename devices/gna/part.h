// A part: a run of graph nodes that becomes one GNA network, and one node in their place.
#pragma once

#include "devices/gna/executor.h"
#include "devices/gna/library.h"
#include "devices/gna/passes.h"

typedef struct GnaPart {
    GnaCircuit circuit;
    bool is_measuring; // until calibration is over
    Buffer constants;
    GnaNetwork network;
    // At most one of these is set. With neither, the circuit runs in floats.
    const GnaExecutor *executor;
    GnaLibraryModel *library;
    struct GnaPart *next;
} GnaPart;

// Replaces every node that GNA can run. The new nodes have their parts for attributes.
// Close the parts on failure too.
Status gna_make_parts(Graph *graph, const GnaSettings *settings, GnaPart **parts, Error *error);
// Quantises the part, with the ranges that it has measured.
Status gna_part_finish(GnaPart *part, const GnaSettings *settings, Error *error);
void gna_part_close(GnaPart *part);
// Adds the step that runs a part's node.
void gna_part_plan(Planner *planner, const Node *node);
