// What a convolution or a matrix product can apply to its sums before it stores them.
#pragma once

#include "ops/op.h"

// The nodes that follow a product, each the only consumer of the last. Any may be NULL.
typedef struct EpilogueNodes {
    Node *scale_shift, *add, *activation;
    Value *residual; // the Add's other input
} EpilogueNodes;

// Marks such nodes as `in_epilogue`, and moves a product down to just before its Add if the
// residual is computed in between. The nodes stay in the graph: whether an Add broadcasts may only
// be known with the input's shape, and a device takes as many of them as it can.
Status fuse_epilogues(Graph *graph, Error *error);
EpilogueNodes epilogue_of(const Node *product);
