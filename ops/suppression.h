// Greedy non-maximum suppression.
#pragma once

#include "ops/selection.h"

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

// A rule with no limits.
Suppression suppression_rule(float most_overlap, BoxFinder *find_box, const void *context);
// Goes through the candidates from the best down, and keeps each that does not overlap a kept one
// of its label by too much. Leaves no candidates.
Status selection_suppress(Selection *selection, const Suppression *rule);
