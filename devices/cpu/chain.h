// Chains of elementwise operations, each applied to a block while it is in the nearest cache.
#pragma once

#include "devices/cpu/layout.h"
#include "devices/cpu/loops.h"

enum { MOST_LINKS = 8 };

// An activation of the running value, a binary operation on it and an operand, or a FakeQuantize.
typedef struct Link {
    Activation activation;
    BinaryKind binary;
    int operand;      // or 0, for an activation
    float steps;      // if not 0, a FakeQuantize whose four limits start at `operand`
    bool is_reversed; // the running value is on the right
} Link;

typedef struct Chain {
    Shape shape;
    View operands[MOST_OPERANDS]; // the output, the value that the chain starts from, then the rest
    Link links[MOST_LINKS];
    int operand_count, link_count;
    const Node *last; // whose output the chain has reached
} Chain;

// A chain that computes the output of `node` from an f32 view that broadcasts to it.
Chain chain_start(const Planner *planner, const Node *node, const View *input);
// `operand` must have the chain's rank or less, and broadcast to its shape.
void chain_add(Chain *chain, BinaryKind kind, const View *operand);
// Adds the step, and places the last node's output.
void chain_emit(Planner *planner, Chain *chain);
