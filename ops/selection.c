#include "ops/selection.h"

#include <float.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, OFFERS_AT_ONCE = 256, OUTLINES_AT_ONCE = 16 };

Status selection_read_scores(const OpCall *call, int input, const float **scores) {
    const Tensor *tensor = &call->in[input];
    const int64_t count = tensor_count(tensor);
    if (count > INT32_MAX)
        return UNSUPPORTED(call->error, "input %d has more than 2^31 scores", input);
    if (count && tensor->type == OVR_F32 && (uintptr_t)tensor->data % alignof(float) == 0) {
        *scores = tensor->data;
        return OVR_OK;
    }
    float *converted = OP_SCRATCH(call, float, count);
    REQUIRE_MEMORY(converted, call->error);
    tensor_read(tensor, 0, count, OVR_F32, converted);
    *scores = converted;
    return OVR_OK;
}

// The items of an array in a larger one, or NULL.
static void *enlarge(const OpCall *call, const void *items, int *capacity, size_t item_size) {
    const int larger = (int)clamp_i64(2 * (int64_t)*capacity, FIRST_CAPACITY, INT32_MAX);
    void *moved = arena_alloc(call->scratch, larger, item_size);
    if (moved && items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}

static Status make_room(Selection *selection, int more) {
    while (selection->candidate_capacity - selection->candidate_count < more) {
        selection->candidates = enlarge(selection->call, selection->candidates,
                                        &selection->candidate_capacity, sizeof(Candidate));
        REQUIRE_MEMORY(selection->candidates, selection->call->error);
    }
    selection->ranked = false;
    return OVR_OK;
}

Status selection_offer(Selection *selection, Candidate candidate) {
    TRY(make_room(selection, 1));
    selection->candidates[selection->candidate_count++] = candidate;
    return OVR_OK;
}

// Which scores pass is too hard to predict, so they are listed without a branch.
Status selection_offer_spaced(Selection *selection, const float *scores, int64_t step, int first,
                              int end, float threshold, int label) {
    while (first < end) {
        const int stop = first + (int)min_i64(OFFERS_AT_ONCE, end - first);
        TRY(make_room(selection, stop - first));
        Candidate *next = selection->candidates + selection->candidate_count;
        int64_t count = 0;
#pragma GCC unroll 4
        for (; first < stop; first++) {
            next[count].index = first;
            count += scores[first * step] > threshold;
        }
        for (int i = 0; i < count; i++)
            next[i] = (Candidate){scores[next[i].index * step], next[i].index, label};
        selection->candidate_count += (int)count;
    }
    return OVR_OK;
}

Status selection_offer_above(Selection *selection, const float *scores, int64_t count,
                             float threshold, int label) {
    return selection_offer_spaced(selection, scores, 1, 0, (int)count, threshold, label);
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
    if (__builtin_expect(a->score != b->score, true))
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

// Upright f32 boxes that enclose the real ones, laid out for the compiler to compare many at once.
typedef struct {
    float left[OUTLINES_AT_ONCE], top[OUTLINES_AT_ONCE];
    float right[OUTLINES_AT_ONCE], bottom[OUTLINES_AT_ONCE];
} Outlines;

typedef struct {
    float left, top, right, bottom;
} Outline;

typedef struct {
    int untried; // how many more of the label's candidates may be tried
    float most_overlap;
    int *kept;          // places in the selection
    Outlines *outlines; // of those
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

// Moves a coordinate further than rounding can bring it back.
static float nudged(double x, double direction) {
    return (float)(x + direction * (fabs(x) * FLT_EPSILON + FLT_MIN));
}

static Outline outline_of(const Box *box, double pixel) {
    if (box->angle != 0)
        return (Outline){-INFINITY, -INFINITY, INFINITY, INFINITY};
    return (Outline){nudged(box->left, -1), nudged(box->top, -1), nudged(box->right + pixel, 1),
                     nudged(box->bottom + pixel, 1)};
}

static float shared_length(float a_start, float a_end, float b_start, float b_end) {
    return (a_end < b_end ? a_end : b_end) - (a_start > b_start ? a_start : b_start);
}

// A bit for each of the others that may share as much as `least_shared` with the outline.
static unsigned find_rivals(Outline outline, const Outlines *others, float least_shared) {
    static const unsigned BITS[OUTLINES_AT_ONCE] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                    256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    unsigned rivals = 0;
    for (int i = 0; i < OUTLINES_AT_ONCE; i++) {
        const float width =
            shared_length(outline.left, outline.right, others->left[i], others->right[i]);
        const float height =
            shared_length(outline.top, outline.bottom, others->top[i], others->bottom[i]);
        rivals |= BITS[i] & -(unsigned)!((width + fabsf(width)) * height < 2 * least_shared);
    }
    return rivals;
}

// Most pairs share too little even of the first box. Finding that takes no branch and no division.
static bool is_suppressed(const Selection *selection, const Box *box, Outline outline,
                          const LabelState *label, BoxMetric metric) {
    const double least_shared = 0.999 * label->most_overlap *
                                (box->right - box->left + metric.pixel) *
                                (box->bottom - box->top + metric.pixel);
    const bool can_rule_out = label->most_overlap > 0 && box->angle == 0 &&
                              least_shared > FLT_MIN && least_shared < FLT_MAX / 2;
    for (int first = 0; first < label->kept_count; first += OUTLINES_AT_ONCE) {
        unsigned rivals = find_rivals(outline, &label->outlines[first / OUTLINES_AT_ONCE],
                                      can_rule_out ? (float)least_shared : -INFINITY);
        for (; rivals && first + __builtin_ctz(rivals) < label->kept_count; rivals &= rivals - 1) {
            const Detection *rival = &selection->kept[label->kept[first + __builtin_ctz(rivals)]];
            if ((float)box_overlap(box, &rival->box, metric) > label->most_overlap)
                return true;
        }
    }
    return false;
}

static Status keep_for_label(Selection *selection, const Suppression *rule, Candidate candidate,
                             Box box, Outline outline, LabelState *label) {
    Arena *scratch = selection->call->scratch;
    const int set = label->kept_count / OUTLINES_AT_ONCE,
              lane = label->kept_count % OUTLINES_AT_ONCE;
    label->kept = arena_grow(scratch, label->kept, label->kept_count, sizeof(int));
    if (lane == 0)
        label->outlines = arena_grow(scratch, label->outlines, set, sizeof(Outlines));
    REQUIRE_MEMORY(label->kept && label->outlines, selection->call->error);
    label->kept[label->kept_count++] = selection->count;
    label->outlines[set].left[lane] = outline.left;
    label->outlines[set].top[lane] = outline.top;
    label->outlines[set].right[lane] = outline.right;
    label->outlines[set].bottom[lane] = outline.bottom;
    if (rule->eta < 1 && label->most_overlap > 0.5F)
        label->most_overlap *= rule->eta;
    return selection_keep(selection, candidate, box);
}

static Status try_box(Selection *selection, const Suppression *rule, Candidate candidate, Box box,
                      LabelState *label) {
    const Outline outline = outline_of(&box, rule->metric.pixel);
    return is_suppressed(selection, &box, outline, label, rule->metric)
               ? OVR_OK
               : keep_for_label(selection, rule, candidate, box, outline, label);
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
        if (found)
            TRY(try_box(selection, rule, candidate, box, label));
        tried += found || !rule->dropped_are_untried;
        const int spent = label->kept_count == rule->most_kept_per_label ? label->untried : 1;
        label->untried -= spent;
        labels.untried -= spent;
    }
    selection->candidate_count = 0;
    return OVR_OK;
}

// ---- Sorting ----

static int by_score(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->image != b->image)
        return a->image - b->image;
    return a->label != b->label ? a->label - b->label : a->index - b->index;
}

static int by_label(const void *left, const void *right) {
    const Detection *a = left, *b = right;
    if (a->label != b->label)
        return a->label - b->label;
    return a->image != b->image ? a->image - b->image : by_score(a, b);
}

void selection_sort(Selection *selection, int first, DetectionOrder order) {
    if (selection->count > first)
        qsort(selection->kept + first, selection->count - first, sizeof(Detection),
              order == BY_SCORE ? by_score : by_label);
}

int64_t selection_work(const Tensor *scores, int64_t rivals, int64_t most_kept) {
    return work_per_element(scores, most_kept < 0 ? rivals : min_i64(rivals, most_kept));
}
