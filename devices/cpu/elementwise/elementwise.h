// Elementwise ops as the links of a chain.
#pragma once

#include "devices/cpu/elementwise/chain.h"

// Takes along the elementwise nodes that follow, and emits the chain.
void chain_finish(Planner *planner, Chain *chain);

// Whether the node applies one fixed function to each element of input 0.
bool activation_of(Planner *planner, const Node *node, Activation *activation);
// A vector as long as one axis of a tensor of this rank, shaped to broadcast against it.
View along_axis(const View *vector, int axis, int rank);
