#include "ops/selection.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

Status selection_read_scores(const OpCall *call, int input, const float **scores) {
    const Tensor *tensor = &call->in[input];
    const int64_t count = tensor_count(tensor);
    if (count > INT32_MAX)
        return UNSUPPORTED(call->error, "input %d has more than 2^31 scores", input);
    if (tensor->type == OVR_F32 && (uintptr_t)tensor->data % alignof(float) == 0) {
        *scores = tensor->data;
        return OVR_OK;
    }
    float *converted = OP_SCRATCH(call, float, count);
    REQUIRE_MEMORY(converted, call->error);
    tensor_read(tensor, 0, count, OVR_F32, converted);
    *scores = converted;
    return OVR_OK;
}

// The items of a full array in a larger one, or NULL.
static void *enlarge(const OpCall *call, const void *items, int *capacity, size_t item_size) {
    const int larger = (int)clamp_i64(2 * (int64_t)*capacity, FIRST_CAPACITY, INT32_MAX);
    void *moved = arena_alloc(call->scratch, larger, item_size);
    if (moved && items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}

Status selection_offer(Selection *selection, Candidate candidate) {
    if (selection->candidate_count == selection->candidate_capacity) {
        selection->candidates = enlarge(selection->call, selection->candidates,
                                        &selection->candidate_capacity, sizeof candidate);
        REQUIRE_MEMORY(selection->candidates, selection->call->error);
    }
    selection->candidates[selection->candidate_count++] = candidate;
    selection->ranked = false;
    return OVR_OK;
}

Status selection_offer_above(Selection *selection, const float *scores, int64_t count,
                             float threshold, int label) {
    for (int i = 0; i < count; i++)
        if (scores[i] > threshold)
            TRY(selection_offer(selection, (Candidate){scores[i], i, label}));
    return OVR_OK;
}

Status selection_keep(Selection *selection, Candidate candidate, Box box) {
    if (selection->count == selection->capacity) {
        selection->kept =
            enlarge(selection->call, selection->kept, &selection->capacity, sizeof(Detection));
        REQUIRE_MEMORY(selection->kept, selection->call->error);
    }
    selection->kept[selection->count++] =
        (Detection){box, candidate.score, candidate.index, candidate.label, selection->image};
    return OVR_OK;
}

// ---- Ranking. Few candidates are ever reached, so they form a heap and are not sorted. ----

static bool outranks(const Candidate *a, const Candidate *b) {
    if (a->score != b->score)
        return a->score > b->score;
    return a->index != b->index ? a->index < b->index : a->label < b->label;
}

static void sift_down(Candidate *heap, int count, int at) {
    const Candidate sinking = heap[at];
    while (at < count / 2) {
        int child = 2 * at + 1;
        child += child + 1 < count && outranks(&heap[child + 1], &heap[child]);
        if (!outranks(&heap[child], &sinking))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
}

bool selection_take_best(Selection *selection, Candidate *best) {
    Candidate *heap = selection->candidates;
    if (selection->candidate_count == 0)
        return false;
    if (!selection->ranked)
        for (int i = selection->candidate_count / 2 - 1; i >= 0; i--)
            sift_down(heap, selection->candidate_count, i);
    selection->ranked = true;
    *best = heap[0];
    heap[0] = heap[--selection->candidate_count];
    sift_down(heap, selection->candidate_count, 0);
    return true;
}

// ---- Suppression. All labels share one pass, which can stop as soon as enough are kept. ----

typedef struct {
    int untried; // how many more of the label's candidates may be tried
    float most_overlap;
    Box *kept;
    int kept_count;
} LabelState;

typedef struct {
    LabelState *states; // from the lowest label on offer to the highest
    int lowest;
    int untried; // in all
} Labels;

Suppression suppression_rule(float most_overlap, BoxFinder *find_box, const void *context) {
    return (Suppression){.most_overlap = most_overlap,
                         .eta = 1,
                         .most_tried_per_label = -1,
                         .most_kept_per_label = -1,
                         .most_tried = -1,
                         .most_kept = -1,
                         .find_box = find_box,
                         .context = context};
}

static Status start_labels(const Selection *selection, const Suppression *rule, Labels *labels) {
    int64_t lowest = INT32_MAX, highest = 0;
    for (int i = 0; i < selection->candidate_count; i++) {
        lowest = min_i64(lowest, selection->candidates[i].label);
        highest = max_i64(highest, selection->candidates[i].label);
    }
    *labels = (Labels){OP_SCRATCH(selection->call, LabelState, highest - lowest + 1), (int)lowest};
    REQUIRE_MEMORY(labels->states, selection->call->error);
    for (int i = 0; i < selection->candidate_count; i++) {
        LabelState *label = &labels->states[selection->candidates[i].label - lowest];
        label->most_overlap = rule->most_overlap;
        if (label->untried != rule->most_tried_per_label && rule->most_kept_per_label != 0) {
            label->untried++;
            labels->untried++;
        }
    }
    return OVR_OK;
}

// Most pairs share too little even of the first box. Finding that takes no branch and no division.
static bool may_overlap(const Box *a, const Box *b, double pixel, double least_shared) {
    const double width = (a->right < b->right ? a->right : b->right) -
                         (a->left > b->left ? a->left : b->left) + pixel;
    const double height = (a->bottom < b->bottom ? a->bottom : b->bottom) -
                          (a->top > b->top ? a->top : b->top) + pixel;
    return !((width + fabs(width)) * height < 2 * least_shared) || a->angle != 0 || b->angle != 0;
}

static bool is_suppressed(const Box *box, const LabelState *label, BoxMetric metric) {
    const double area =
        (box->right - box->left + metric.pixel) * (box->bottom - box->top + metric.pixel);
    const double least_shared =
        label->most_overlap > 0 ? 0.999 * label->most_overlap * area : -INFINITY;
    for (int i = 0; i < label->kept_count; i++)
        if (may_overlap(box, &label->kept[i], metric.pixel, least_shared) &&
            (float)box_overlap(box, &label->kept[i], metric) > label->most_overlap)
            return true;
    return false;
}

static Status keep_for_label(Selection *selection, const Suppression *rule, Candidate candidate,
                             Box box, LabelState *label) {
    label->kept = arena_grow(selection->call->scratch, label->kept, label->kept_count, sizeof box);
    REQUIRE_MEMORY(label->kept, selection->call->error);
    label->kept[label->kept_count++] = box;
    if (rule->eta < 1 && label->most_overlap > 0.5F)
        label->most_overlap *= rule->eta;
    return selection_keep(selection, candidate, box);
}

Status selection_suppress(Selection *selection, const Suppression *rule) {
    if (selection->candidate_count == 0)
        return OVR_OK;
    Labels labels;
    TRY(start_labels(selection, rule, &labels));
    const int first = selection->count;
    Candidate candidate;
    int tried = 0;
    while (labels.untried > 0 && tried != rule->most_tried &&
           selection->count - first != rule->most_kept &&
           selection_take_best(selection, &candidate)) {
        LabelState *label = &labels.states[candidate.label - labels.lowest];
        if (label->untried == 0)
            continue;
        Box box;
        const bool found = rule->find_box(rule->context, candidate, &box);
        if (found && !is_suppressed(&box, label, rule->metric))
            TRY(keep_for_label(selection, rule, candidate, box, label));
        tried += found || !rule->dropped_are_untried;
        const int spent = label->kept_count == rule->most_kept_per_label ? label->untried : 1;
        label->untried -= spent;
        labels.untried -= spent;
    }
    selection->candidate_count = 0;
    return OVR_OK;
}

// ---- Sorting ----

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int first_difference(int a, int b, int c, int d) {
    return a ? a : b ? b : c ? c : d;
}

static int by_score(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    return first_difference(compare(b->score, a->score), a->image - b->image, a->label - b->label,
                            a->index - b->index);
}

static int by_label(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    return first_difference(a->label - b->label, a->image - b->image, compare(b->score, a->score),
                            a->index - b->index);
}

void selection_sort(Selection *selection, int first, DetectionOrder order) {
    if (selection->count > first)
        qsort(selection->kept + first, selection->count - first, sizeof(Detection),
              order == BY_SCORE ? by_score : by_label);
}

int64_t selection_work(const Tensor *scores, int64_t rivals, int64_t most_kept) {
    return work_per_element(scores, most_kept < 0 ? rivals : min_i64(rivals, most_kept));
}
