// Elementwise ops as the links of a chain.
#pragma once

#include "devices/cpu/elementwise/chain.h"

// Takes along the elementwise nodes that follow, and emits the chain.
void chain_finish(Planner *planner, Chain *chain);
// Computes the node's output from its input 0 and an operand, and finishes that chain.
void chain_combine_input(Planner *planner, const Node *node, BinaryKind kind, const View *operand);

// Whether the node gives floats, by one fixed function of each element of input 0.
bool activation_of(Planner *planner, const Node *node, Activation *activation);
// A vector as long as one axis of a tensor of this rank, shaped to broadcast against it.
View along_axis(const View *vector, int axis, int rank);
// An input in f32 of a node that broadcasts as Add does, lined up with the output.
View broadcast_operand(Planner *planner, const Node *node, int input);
