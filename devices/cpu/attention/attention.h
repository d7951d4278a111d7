// What the two ways of computing attention share: panels of many queries, and rows for a few.
#pragma once

#include "devices/cpu/layout/layout.h"
#include "devices/cpu/layout/loops.h"
#include "ops/cache.h"

enum { QUERY, KEY, VALUE, MASK, SPANS, OUTPUT, OPERANDS };

typedef struct MatrixSteps {
    int64_t row, column;
} MatrixSteps;

// With a cache, the keys and values are each a Cache, and `heads` counts through its heads. The
// mask is then a MaskRows, whose rows `heads` and `steps` count.
typedef struct Attention {
    const Kernels *kernels;
    Ref operands[OPERANDS];
    MatrixSteps steps[OPERANDS];
    Loops heads;
    int64_t queries, depth, value_depth;
    int64_t keys; // with a cache, only the new ones
    float scale;
    bool is_causal, is_cached;
} Attention;

// One head's operands in a run.
typedef struct Head {
    const float *query, *key, *value;
    const float *mask; // or NULL
    MatrixSteps mask_steps;
    const MaskSpan *spans; // or NULL
    float *output;
    int64_t keys;
} Head;

Head attention_head(const Attention *attention, const StepContext *context, int64_t index);
// The keys that any of these queries sees, and those that all of them see unmasked.
MaskSpan attention_span(const Attention *attention, const Head *head, Span queries);

static inline bool span_is_clear(const MaskSpan *span, Span keys) {
    return span->clear_begin <= keys.begin && keys.end <= span->clear_end;
}

static inline double attention_flops(const Attention *attention) {
    return 2.0 * (double)(shape_count(&attention->heads.shape) * attention->queries) *
           (double)(attention->keys * (attention->depth + attention->value_depth));
}

void attend_in_panels(Planner *planner, const Attention *attention);
enum { MOST_ROW_QUERIES = 8 };
// The elements of each key and value must be adjacent.
void attend_in_rows(Planner *planner, const Attention *attention, const View *output);

// Adds the steps that append a CachedAttention's new keys and values, and check its mask.
void append_to_caches(Planner *planner, const OpCall *call);
