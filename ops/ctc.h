// Greedy decoding, for those who have a faster way to find the best classes.
#pragma once

#include "core/span.h"
#include "ops/op.h"

// The rows first, first + stride, ... of the scores.
typedef struct ScoreRows {
    int64_t first, stride, count;
} ScoreRows;

// Sets the first class with the highest score for each row. It may leave any at -1.
typedef void BestClassFinder(const void *context, const Tensor *scores, ScoreRows rows,
                             int32_t *best);

// Evaluates either decoder for some items of the batch. `find` may be NULL.
Status ctc_decode(OpCall *call, Span items, BestClassFinder *find, const void *context);
