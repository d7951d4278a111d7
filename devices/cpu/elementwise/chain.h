// Chains of elementwise operations, each applied to a block while it is in the nearest cache.
#pragma once

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"

enum { MOST_LINKS = 8 };

typedef enum LinkKind {
    LINK_ACTIVATION,
    LINK_BINARY,
    LINK_AFFINE,        // of a value, a scale and a shift, followed by `activation`, a clamp
    LINK_SELECT,        // of a condition and two values
    LINK_FAKE_QUANTIZE, // of a value and four limits
} LinkKind;

enum { RUNNING, MOST_LINK_INPUTS = 5 };

typedef struct Link {
    LinkKind kind;
    Activation activation;
    BinaryKind binary;
    float steps;                      // between a FakeQuantize's levels
    uint8_t inputs[MOST_LINK_INPUTS]; // each an operand, or RUNNING for what the last link gave
} Link;

// It computes in the type of the value that it starts from: f32, i64, i32, i8 or u8. Booleans are
// 1 or 0. Integers have only selections, and what whole_binary and whole_activate can do.
typedef struct Chain {
    Shape shape;
    ElementType type;
    View operands[MOST_OPERANDS]; // the output, the value that the chain starts from, then the rest
    Link links[MOST_LINKS];
    int operand_count, link_count;
    const Node *last; // whose output the chain has reached, or NULL
} Chain;

// A chain that computes the output of `node` from a view that broadcasts to it.
Chain chain_start(const Planner *planner, const Node *node, const View *input);
// A chain for a result that is no node's.
Chain chain_over(const View *input);

// The view must have the chain's type, have its rank or less, and broadcast to its shape.
uint8_t chain_operand(Chain *chain, const View *view);
void chain_link(Chain *chain, Link link);
// These three work on the running value.
void chain_activate(Chain *chain, Activation activation);
void chain_add(Chain *chain, BinaryKind kind, const View *operand);
void chain_scale_shift(Chain *chain, const View *scale, const View *shift);

// Adds the step, and places the last node's output. Returns the result in the chain's type.
View chain_emit(Planner *planner, Chain *chain);
