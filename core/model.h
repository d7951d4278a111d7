// A graph as it was read, with the memory that it points into.
#pragma once

#include "core/graph.h"
#include "core/mapping.h"

#include <stdatomic.h>

typedef struct ovr_model {
    Arena arena;
    Graph *graph;
    Mapping weights;    // empty if the caller owns them
    const char *name;   // of the network
    const char *source; // the XML's path, for messages
    int ir_version;
    const Attribute *info; // rt_info, flattened to paths such as "model_info/labels"
    int info_count;
    atomic_int references;
} Model;

// A model with an empty graph and one reference, or NULL.
Model *model_create(void);
Model *model_retain(const Model *model);
void model_release(Model *model);

// The position of N in a port's layout, such as "[N,C,H,W]", "[...,N,C]" or "NCHW", or -1. It is 0
// for NULL, and may lie outside a rank that the layout does not fit.
int layout_batch_axis(const char *layout, int rank);
