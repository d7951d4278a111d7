// Choosing among scored boxes: ranking and greedy non-maximum suppression.
//
// Scores and overlaps meet their thresholds in f32, as in OpenVINO, whatever the graph's precision.
#pragma once

#include "ops/boxes.h"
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

// Candidates go in and detections come out, an image or a class at a time. It starts with only
// `call` set, and its memory is the call's scratch.
typedef struct Selection {
    const OpCall *call;
    int image; // for the detections to come
    Candidate *candidates;
    int candidate_count, candidate_capacity;
    bool ranked;
    Detection *kept;
    int count, capacity;
} Selection;

// Works out a candidate's box, or returns false to drop it. Only those that are reached are asked.
typedef bool BoxFinder(const void *context, Candidate candidate, Box *box);

// A negative limit is no limit.
typedef struct Suppression {
    float most_overlap;
    float eta; // if below 1, each box that is kept scales `most_overlap` by it, while above 0.5
    BoxMetric metric;
    int64_t most_tried_per_label, most_kept_per_label;
    int64_t most_tried, most_kept;
    bool dropped_are_untried; // those that `find_box` drops do not count towards `most_tried`
    BoxFinder *find_box;
    const void *context;
} Suppression;

typedef enum DetectionOrder {
    BY_SCORE, // best first, then by image, label and index
    BY_LABEL, // then by image, score and index
} DetectionOrder;

// An input's elements as f32, with no copy if that is how they are held. Their indices fit an int.
Status selection_read_scores(const OpCall *call, int input, const float **scores);

// A rule with no limits.
Suppression suppression_rule(float most_overlap, BoxFinder *find_box, const void *context);

Status selection_offer(Selection *selection, Candidate candidate);
// Offers the scores that are above the threshold, each with its position as its index.
Status selection_offer_above(Selection *selection, const float *scores, int64_t count,
                             float threshold, int label);
// The same for the indices from `first` up to `end`, whose scores lie `step` apart.
Status selection_offer_spaced(Selection *selection, const float *scores, int64_t step, int first,
                              int end, float threshold, int label);
// Removes the best candidate, if any is left. Ties go to the lower index, then the lower label.
bool selection_take_best(Selection *selection, Candidate *best);
Status selection_keep(Selection *selection, Candidate candidate, Box box);
// Goes through the candidates from the best down, and keeps each that does not overlap a kept one
// of its label by too much. Leaves no candidates.
Status selection_suppress(Selection *selection, const Suppression *rule);
// Sorts the detections from `first` on.
void selection_sort(Selection *selection, int first, DetectionOrder order);

// For `work`: every score's box may be compared with every box that is kept of its `rivals`.
// A negative `most_kept` sets no limit.
int64_t selection_work(const Tensor *scores, int64_t rivals, int64_t most_kept);
