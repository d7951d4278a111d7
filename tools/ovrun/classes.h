// A classifier's output as its best classes.
#pragma once

#include "tools/ovrun/labels.h"
#include "tools/ovrun/run.h"

typedef struct RankedClass {
    int64_t index;
    const char *label; // or NULL
    double score;      // as the model gives it
    double probability;
} RankedClass;

typedef enum ScoreKind {
    SCORES_PROBABILITIES, // they sum to one
    SCORES_LOGITS,        // the probability is their softmax
    SCORES_INDEPENDENT,   // several classes may hold at once, and there is no probability
} ScoreKind;

typedef struct Ranking {
    RankedClass *classes; // `count` for each item of the batch, best first; NULL for other outputs
    int64_t count, batch;
    ScoreKind kind;
} Ranking;

// Gives one Ranking for each output. Fails if a label file fits none of the outputs that look like
// class scores.
Status rank_outputs(Run *run, const Labels *labels, Ranking **rankings, Error *error);
