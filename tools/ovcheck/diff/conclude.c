// From judged pairs to a verdict: where the runs part, and why.
#include "ops/builder.h"
#include "tools/ovcheck/diff/replay.h"
#include "tools/ovcheck/preprocessing.h"
#include "tools/ovcheck/relation.h"

#include <inttypes.h>
#include <math.h>

// Causes past the limit are written to a last line that is not counted.
static Line *new_cause(Finding *finding) {
    Line *line = &finding->causes[finding->cause_count];
    finding->cause_count += finding->cause_count < MOST_CAUSES;
    *line = (Line){0};
    return line;
}

// ---- What the files show ----

static void append_values(Line *line, const Tensor *tensor) {
    const int64_t count = tensor_count(tensor);
    for (int64_t i = 0; i < count; i++)
        line_append(line, "%s%.7g", i ? "," : count > 1 ? "[" : "", tensor_get_float(tensor, i));
    line_append(line, "%s", count > 1 ? "]" : "");
}

static bool is_short(const Tensor *tensor) {
    enum { MOST_SHOWN = 8 };
    return tensor->type != OVR_STRING && tensor_count(tensor) > 0 &&
           tensor_count(tensor) <= MOST_SHOWN;
}

static void append_both_values(Line *line, const Tensor *a, const Tensor *b) {
    line_append(line, " is ");
    append_values(line, b);
    line_append(line, " in B, but ");
    append_values(line, a);
    line_append(line, " in A");
}

static Status append_constant_change(Line *line, const Tensor *a, const Tensor *b, Error *error) {
    Line relation = {0}, extent = {0};
    const Comparison comparison = compare_tensors(b, a);
    TRY(describe_relation(b, a, &relation, error));
    if (is_short(a) && is_short(b) && (comparison.same_shape || !*relation.text)) {
        append_both_values(line, a, b);
        line_append(line, "%s%s", *relation.text ? ": it is " : "", relation.text);
    } else if (*relation.text) {
        line_append(line, " in B is A's, %s", relation.text);
    } else if (!comparison.same_shape) {
        line_append(line, " has the shape %s in B, but %s in A", shape_text(&b->shape).text,
                    shape_text(&a->shape).text);
    } else if (comparison.worst >= 0 && a->type != OVR_STRING && b->type != OVR_STRING) {
        TRY(describe_extent(b, a, &extent, error));
        line_append(line, " has other values%s%s: at %s, %.6g in B but %.6g in A",
                    *extent.text ? ", " : "", extent.text,
                    index_text(&a->shape, comparison.worst).text,
                    tensor_get_float(b, comparison.worst), tensor_get_float(a, comparison.worst));
    } else {
        line_append(line, " has other values");
    }
    return OVR_OK;
}

static void append_rounding(Line *line, const Mismatch *mismatch) {
    const Tensor a = value_tensor(mismatch->a), b = value_tensor(mismatch->b);
    const ElementType a_type = type_in_file(mismatch->a), b_type = type_in_file(mismatch->b);
    if (is_short(&a))
        append_both_values(line, &a, &b);
    line_append(line, "%s is rounded to %s", is_short(&a) ? ": it" : "",
                type_name(type_bits(a_type) < type_bits(b_type) ? a_type : b_type));
    if (mismatch->lost)
        line_append(line, ", where %" PRId64 " value%s overflowed or vanished", mismatch->lost,
                    plural(mismatch->lost));
    if (mismatch->sets_shape)
        line_append(line, ", on a path that computes a shape; see `ovcheck shapes`");
}

static void append_setting(Line *line, const Value *value, const char *attribute) {
    const char *text = spelling_find(&value->producer->spelling, attribute);
    line_append(line, text ? "\"%.80s\"" : "%s", text ? text : "not set");
}

static Status describe_mismatch(const Mismatch *mismatch, Line *line, Error *error) {
    const Node *a = mismatch->a->producer, *b = mismatch->b->producer;
    if (mismatch->kind == MISMATCH_STRUCTURE || mismatch->kind == MISMATCH_SHAPE_PATH) {
        line_append(line, "B has %s where A has %s", layer_text(b).text, layer_text(a).text);
        return OVR_OK;
    }
    if (mismatch->kind == MISMATCH_WIRING) {
        line_append(line, "the port map or the back edges of %s differ", layer_text(b).text);
        return OVR_OK;
    }
    if (mismatch->kind == MISMATCH_ATTRIBUTE) {
        line_append(line, "attribute %.80s of %s is ", mismatch->attribute, layer_text(b).text);
        append_setting(line, mismatch->b, mismatch->attribute);
        line_append(line, " in B, but ");
        append_setting(line, mismatch->a, mismatch->attribute);
        line_append(line, " in A");
        return OVR_OK;
    }
    line_append(line, "constant \"%.100s\" of %s", b->name, layer_text(mismatch->layer).text);
    if (mismatch->kind == MISMATCH_ROUNDING) {
        append_rounding(line, mismatch);
        return OVR_OK;
    }
    const Tensor a_tensor = value_tensor(mismatch->a), b_tensor = value_tensor(mismatch->b);
    return append_constant_change(line, &a_tensor, &b_tensor, error);
}

// Which roundings may be what went wrong.
typedef enum { BLAME_NONE, BLAME_SHAPES, BLAME_LOSSES, BLAME_ALL } Blame;

static bool is_blamed(const Mismatch *mismatch, Blame blame) {
    return mismatch->kind != MISMATCH_ROUNDING || blame == BLAME_ALL ||
           (blame >= BLAME_SHAPES && mismatch->sets_shape) ||
           (blame == BLAME_LOSSES && mismatch->lost > 0);
}

static Status add_mismatches(Finding *finding, const Match *match, Blame blame, Error *error) {
    for (int i = 0; i < match->count && finding->cause_count < MOST_CAUSES - 1; i++) {
        if (!is_blamed(&match->items[i], blame))
            continue;
        if (finding->cause_count == 0)
            finding->layer = match->items[i].layer;
        TRY(describe_mismatch(&match->items[i], new_cause(finding), error));
    }
    return OVR_OK;
}

// ---- What the numbers show ----

static Status try_inputs(void *context, const Tensors *inputs, Arena *arena, Tensor *output,
                         Error *error) {
    Replay replay = *(const Replay *)context;
    replay.arena = arena;
    return replay_rounded_alike(&replay, &replay.diff->a.options, *inputs, output, error);
}

static Status add_preprocessing(Finding *finding, const Replay *replay, Error *error) {
    Line words = {0};
    const Trial trial = {&replay->inputs, 1, &replay->actual, try_inputs, (void *)replay};
    for (int i = 0; i < replay->a.input_count && !*words.text; i++) {
        const Node *source = replay->a.inputs[i]->producer;
        if (node_is(source, "Parameter"))
            TRY(find_preprocessing(&trial, i, &words, error));
        if (*words.text)
            line_append(new_cause(finding), "A gives B's result if input \"%.100s\" is first %s",
                        source->name, words.text);
    }
    return OVR_OK;
}

static Status add_symptoms(Finding *finding, const Replay *replay, Error *error) {
    static const double GROSS = 0.05; // as when a mean or scale is folded into one side's weights
    const Diff *diff = replay->diff;
    const Pair *pair = replay->pair;
    const int *mismatches = replay->match.counts;
    Tensor expected;
    if (isnan(pair->own))
        return OVR_OK;
    TRY(replay_rounded_alike(replay, &diff->a.options, replay->inputs, &expected, error));
    const Magnitude actual = measure_magnitude(&replay->actual), due = measure_magnitude(&expected);
    if (actual.not_finite > due.not_finite) {
        Line *line = new_cause(finding);
        line_append(line, "%" PRId64 " of B's values are NaN or infinite", actual.not_finite);
        if (due.peak > type_highest(OVR_F16))
            line_append(line, ": the result reaches %.3g, which overflows f16", due.peak);
        return OVR_OK;
    }
    Line relation = {0}, extent = {0};
    TRY(describe_relation(&replay->actual, &expected, &relation, error));
    TRY(describe_extent(&replay->actual, &expected, &extent, error));
    if (*relation.text)
        line_append(new_cause(finding), "B's result is A's, %s", relation.text);
    else if (*extent.text && !mismatches[MISMATCH_CONSTANT])
        line_append(new_cause(finding), "the results differ %s", extent.text);
    else if (mismatches[MISMATCH_STRUCTURE] ||
             (mismatches[MISMATCH_CONSTANT] && pair->unexplained > GROSS))
        TRY(add_preprocessing(finding, replay, error));
    return OVR_OK;
}

static Status explain_wrong_step(Finding *finding, const Replay *replay, Error *error) {
    const Diff *diff = replay->diff;
    const Pair *pair = replay->pair;
    const Shape *a = &sighting_of(&diff->a, pair->a)->shape, *b = &replay->actual.shape;
    const bool same_shape = shape_equal(a, b);
    TRY(add_mismatches(finding, &replay->match, same_shape ? BLAME_NONE : BLAME_SHAPES, error));
    const bool files_agree = finding->cause_count == 0;
    if (same_shape || tensor_count(&replay->actual) == shape_count(a))
        TRY(add_symptoms(finding, replay, error));
    if (files_agree && pair->reads_state)
        line_append(new_cause(finding),
                    "the state differs: see what the earlier runs assign to it");
    else if (files_agree)
        line_append(new_cause(finding),
                    "the files agree here, so the difference is in the device or the precision");

    if (!same_shape)
        line_append(&finding->headline, "the step gives the shape %s in B, but %s in A",
                    shape_text(b).text, shape_text(a).text);
    else if (isnan(pair->own))
        line_append(&finding->headline, "the error jumps to %s", error_text(pair->total).text);
    else
        line_append(&finding->headline, "on the same inputs the step is off by %s, beyond %s",
                    error_text(pair->unexplained).text, error_text(pair->tolerance).text);
    return OVR_OK;
}

static Status explain_rounding(Finding *finding, const Replay *replay, const Pair *end,
                               Error *error) {
    const Pair *pair = replay->pair;
    const double allowed = replay->diff->output_tolerance;
    const bool alone = pair->own > allowed;
    if (alone)
        TRY(add_mismatches(finding, &replay->match, BLAME_LOSSES, error));
    if (alone && finding->cause_count == 0)
        TRY(add_mismatches(finding, &replay->match, BLAME_ALL, error));
    if (finding->cause_count == 0)
        line_append(new_cause(finding), "rounding, which %s: no single layer is wrong",
                    alone ? "this step magnifies" : "builds up from the layers before");
    line_append(&finding->headline, "the error reaches %s here and %s at \"%.150s\", beyond %s",
                error_text(pair->total).text, error_text(end->total).text, end->b->producer->name,
                error_text(allowed).text);
    return OVR_OK;
}

// ---- The verdict ----

static Status explain_failure(Diff *diff, Error *error) {
    const Graph *graph = diff->b.model->graph;
    line_append(&diff->finding.headline, "B does not run: %s", diff->failure);
    for (int i = 0; i < graph->result_count && diff->finding.cause_count == 0; i++) {
        const Value *b = graph->results[i]->outputs, *a = sighting_of(&diff->b, b)->partner;
        Match match = {0};
        if (a)
            TRY(match_values(diff, a, b, &diff->arena, &match, error));
        TRY(add_mismatches(&diff->finding, &match, BLAME_SHAPES, error));
    }
    return OVR_OK;
}

// Any wrong step spoils the state too, so that is blamed last.
static const Pair *first_wrong(const Diff *diff) {
    const Pair *state = NULL;
    for (const Pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (pair->verdict == PAIR_WRONG && !pair->reads_state)
            return pair;
        if (pair->verdict == PAIR_WRONG && !state)
            state = pair;
    }
    return state;
}

const Pair *diff_worst_end(const Diff *diff) {
    const Pair *worst = NULL;
    for (int i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].is_end && (!worst || diff->pairs[i].total > worst->total))
            worst = &diff->pairs[i];
    return worst;
}

// The first pair whose error passes the outputs' tolerance. There is one, since an end does.
static const Pair *first_far(const Diff *diff) {
    const Pair *pair = diff->pairs;
    while (pair->verdict == PAIR_REJOINS || pair->verdict == PAIR_INPUT || pair->is_ranked ||
           !(pair->total > diff->output_tolerance))
        pair++;
    return pair;
}

Status diff_conclude(Diff *diff, Error *error) {
    Finding *finding = &diff->finding;
    const Pair *end = diff_worst_end(diff);
    const int a_outputs = diff->a.model->graph->result_count;
    const int b_outputs = diff->b.model->graph->result_count;
    finding->pair = first_wrong(diff);
    Finding shape_fault = {0};
    TRY(diff_find_shape_fault(diff, &shape_fault, error));
    if (shape_fault.layer &&
        (!finding->pair || finding->pair->b->producer->id > shape_fault.layer->id)) {
        *finding = shape_fault;
        diff->parted = true;
        return OVR_OK;
    }
    if (!finding->pair && end && end->total > diff->output_tolerance)
        finding->pair = first_far(diff);
    diff->parted = finding->pair || diff->failure || a_outputs != b_outputs;
    if (finding->pair) {
        Replay replay;
        TRY(replay_prepare(&replay, diff, finding->pair, &diff->arena, error));
        finding->step = replay.b;
        finding->layer = finding->pair->b->producer;
        return finding->pair->verdict == PAIR_WRONG
                   ? explain_wrong_step(finding, &replay, error)
                   : explain_rounding(finding, &replay, end, error);
    }
    if (diff->failure)
        return explain_failure(diff, error);
    if (diff->parted)
        line_append(&finding->headline, "A has %d output%s, but B has %d", a_outputs,
                    plural(a_outputs), b_outputs);
    return OVR_OK;
}
