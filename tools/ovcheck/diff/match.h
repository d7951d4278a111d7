// How the two files differ in the layers that compute a pair, from the graphs alone.
#pragma once

#include "tools/ovcheck/diff/diff.h"

typedef enum {
    MISMATCH_CONSTANT,
    MISMATCH_ATTRIBUTE,
    MISMATCH_WIRING,     // of a body
    MISMATCH_STRUCTURE,  // another op, or an input from elsewhere
    MISMATCH_SHAPE_PATH, // the same, where only a shape is computed
    MISMATCH_ROUNDING,   // one constant is the other, rounded to a narrower type
} MismatchKind;

typedef struct Mismatch {
    MismatchKind kind;
    const Value *a, *b;    // the constants, or outputs of the layers that differ
    const Node *layer;     // B's layer on the data path that this belongs to
    const char *attribute; // its name
    bool sets_shape;
    int64_t lost; // values that the rounding turned to zero or could not hold
} Mismatch;

typedef struct Match {
    Mismatch *items; // the likeliest cause first
    int count;
    int counts[MISMATCH_ROUNDING + 1]; // by kind
} Match;

// Walks up both graphs in step, as far as the pairs before these values.
Status match_values(const Diff *diff, const Value *a, const Value *b, Arena *arena, Match *match,
                    Error *error);

// The reader widens the narrow constants of shape arithmetic, but they keep their declared type.
static inline ElementType type_in_file(const Value *constant) {
    return type_is_narrow_float(constant->type) ? constant->type : constant->stored_type;
}
