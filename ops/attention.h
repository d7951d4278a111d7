// ScaledDotProductAttention: softmax(query * key' * scale + mask) * value.
//
// The batch axes of all inputs broadcast. A query whose keys are all masked gives zeros.
#pragma once

#include "ops/op.h"

enum AttentionInput {
    ATTENTION_QUERY, // [..., L, E]
    ATTENTION_KEY,   // [..., S, E]
    ATTENTION_VALUE, // [..., S, Ev]
    ATTENTION_MASK,  // broadcasts to [..., L, S]: a float to add, or a boolean that says "attend"
    ATTENTION_SCALE, // one element; if absent, 1 / sqrt(E)
    ATTENTION_SINK,  // broadcasts to [..., L, 1]: one more score in the softmax, with no value
};

enum { WIDEST_HEAD = 512 }; // that the fast paths take

typedef struct AttentionAttrs {
    bool causal; // query i sees keys 0 to i
} AttentionAttrs;

// A scalar mask only holds the place before the scale, and a causal op ignores its mask.
static inline bool attention_has_mask(const OpCall *call) {
    return call->in_count > ATTENTION_MASK && call->in[ATTENTION_MASK].shape.rank != 0 &&
           !((const AttentionAttrs *)call->attrs)->causal;
}
