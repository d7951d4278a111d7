// Choosing among scored boxes: candidates go in, and detections come out from the best down.
//
// Scores and overlaps meet their thresholds in f32, as in OpenVINO, whatever the graph's precision.
#pragma once

#include "core/span.h"
#include "ops/boxes.h"
#include "ops/ranking.h"
#include "ops/support.h"

typedef struct Candidate {
    float score;
    int index; // of its box
    int label;
} Candidate;

typedef struct Detection {
    Box box;
    float score;
    int index, label, image;
} Detection;

// It takes an image or a class at a time, and its memory is the call's scratch. It starts with only
// the first two members set.
typedef struct Selection {
    const OpCall *call;
    int labels;  // there are so many, or 0 if all are 0; with the indices they number the scores
    int image;   // for the detections to come
    Rank *ranks; // of the candidates
    int offered, sorted, taken, rank_capacity;
    Detection *kept;
    int count, capacity;
} Selection;

// For loops that the compiler turns into vectors, which cannot shift each lane by its own amount.
extern const uint32_t SINGLE_BITS[32];

typedef enum DetectionOrder {
    BY_SCORE, // best first, then by image, label and index
    BY_LABEL, // then by image, score and index
} DetectionOrder;

// An input's elements as f32, with no copy if that is how they are held. Their indices fit an int.
Status selection_read_scores(const OpCall *call, int input, const float **scores);

// Nothing may be offered between taking a candidate and selection_withdraw.
Status selection_offer(Selection *selection, Candidate candidate);
// Offers the scores that are above the threshold, each with its position as its index.
Status selection_offer_above(Selection *selection, const float *scores, int64_t count,
                             float threshold, int label);
// The same for a row of scores for each box, with one for each label.
Status selection_offer_rows(Selection *selection, const float *scores, Span rows, float threshold,
                            int64_t skipped_label);
// Those from `taken` up to `offered` are still on offer, in no order.
static inline Candidate selection_candidate(const Selection *selection, int place) {
    const Rank rank = selection->ranks[place];
    const int number = (int)rank_position(rank), labels = selection->labels;
    return labels > 1 ? (Candidate){rank_score(rank), number / labels, number % labels}
                      : (Candidate){rank_score(rank), number};
}

// Removes the best candidate, if any is left. Ties go to the lower index, then the lower label.
bool selection_take_best(Selection *selection, Candidate *best);

static inline void selection_withdraw(Selection *selection) {
    selection->offered = selection->sorted = selection->taken = 0;
}

Status selection_keep(Selection *selection, Candidate candidate, Box box);
// Sorts the detections from `first` on.
Status selection_sort(Selection *selection, int first, DetectionOrder order);

// Keeps what `select` keeps for each item in turn. The call's threads share the items, which have
// so many scores each.
typedef Status Selector(Selection *selection, int64_t item, const void *context);
Status selection_of_each(Selection *selection, int64_t items, int64_t scores, Selector *select,
                         const void *context);

// For `work`: every score's box may be compared with every box that is kept of its `rivals`.
// A negative `most_kept` sets no limit.
int64_t selection_work(const Tensor *scores, int64_t rivals, int64_t most_kept);
