// All labels share one pass, which can stop as soon as enough are kept.
#include "ops/suppression.h"

#include <float.h>

enum { OUTLINES_AT_ONCE = 32 };

// The measures of an upright f32 box that encloses the real one. The area is the real box's, or 0
// if f32 is too coarse or the box is turned.
enum { LEFT, TOP, RIGHT, BOTTOM, AREA, MEASURES };

typedef struct {
    float of[MEASURES];
} Outline;

// A row for each measure, so that many are compared at once.
enum { SET_FLOATS = MEASURES * OUTLINES_AT_ONCE };

typedef struct {
    int untried; // how many more of the label's candidates may be tried
    float most_overlap;
    int *kept;       // places in the selection
    float *outlines; // of those, in sets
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
    for (int i = 0; i < selection->offered; i++) {
        const int label = selection_candidate(selection, i).label;
        lowest = min_i64(lowest, label);
        highest = max_i64(highest, label);
    }
    *labels = (Labels){OP_SCRATCH(selection->call, LabelState, highest - lowest + 1), (int)lowest};
    REQUIRE_MEMORY(labels->states, selection->call->error);
    for (int i = 0; i < selection->offered; i++) {
        LabelState *label = &labels->states[selection_candidate(selection, i).label - lowest];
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
        return (Outline){{-INFINITY, -INFINITY, INFINITY, INFINITY}};
    const double area = (box->right - box->left + pixel) * (box->bottom - box->top + pixel);
    return (Outline){{nudged(box->left, -1), nudged(box->top, -1), nudged(box->right + pixel, 1),
                      nudged(box->bottom + pixel, 1),
                      area > 1e-30 && area < 1e30 ? (float)area : 0}};
}

static float shared_length(const float *outline, const float *other, int64_t start, int64_t end) {
    const float from = other[start * OUTLINES_AT_ONCE], to = other[end * OUTLINES_AT_ONCE];
    return (outline[end] < to ? outline[end] : to) -
           (outline[start] > from ? outline[start] : from);
}

// Moves `*set` on to the first with outlines whose shared area, times `gain`, may reach the sum of
// the two areas. Returns a bit for each of them, or 0 if there is no such set.
static uint32_t find_rivals(const float *outline, float gain, const float *sets, int *set,
                            int set_count) {
    for (; *set < set_count; ++*set) {
        const float *others = sets + (int64_t)*set * SET_FLOATS;
        const float *areas = others + (int64_t)AREA * OUTLINES_AT_ONCE;
        uint32_t rivals = 0;
#pragma GCC unroll 8
        for (int i = 0; i < OUTLINES_AT_ONCE; i++) {
            const float width = shared_length(outline, others + i, LEFT, RIGHT);
            const float height = shared_length(outline, others + i, TOP, BOTTOM);
            const float shared = (width > 0 ? width : 0) * height;
            rivals |= SINGLE_BITS[i] & -(uint32_t) !(shared * gain - areas[i] < outline[AREA]);
        }
        if (rivals)
            return rivals;
    }
    return 0;
}

// Most pairs share far too little. Finding that takes no branch and no division.
static bool is_suppressed(const Selection *selection, const Box *box, const Outline *outline,
                          const LabelState *label, BoxMetric metric) {
    RivalFinder *find = selection->call->find_rivals ? selection->call->find_rivals : find_rivals;
    const float most = label->most_overlap;
    const float gain = most > 0 && outline->of[AREA] > 0 ? 1.001F * (1 + most) / most : NAN;
    const int sets = (int)ceil_div(label->kept_count, OUTLINES_AT_ONCE);
    uint32_t rivals;
    for (int set = 0; (rivals = find(outline->of, gain, label->outlines, &set, sets)); set++) {
        const int first = set * OUTLINES_AT_ONCE;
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
        label->outlines = arena_grow(scratch, label->outlines, set, sizeof(float[SET_FLOATS]));
    REQUIRE_MEMORY(label->kept && label->outlines, selection->call->error);
    label->kept[label->kept_count++] = selection->count;
    for (int i = 0; i < MEASURES; i++)
        label->outlines[(int64_t)set * SET_FLOATS + (i * OUTLINES_AT_ONCE + lane)] = outline.of[i];
    if (rule->eta < 1 && label->most_overlap > 0.5F)
        label->most_overlap *= rule->eta;
    return selection_keep(selection, candidate, box);
}

static Status try_box(Selection *selection, const Suppression *rule, Candidate candidate, Box box,
                      LabelState *label) {
    const Outline outline = outline_of(&box, rule->metric.pixel);
    return is_suppressed(selection, &box, &outline, label, rule->metric)
               ? OVR_OK
               : keep_for_label(selection, rule, candidate, box, outline, label);
}

Status selection_suppress(Selection *selection, const Suppression *rule) {
    if (selection->offered == 0)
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
    selection_withdraw(selection);
    return OVR_OK;
}
