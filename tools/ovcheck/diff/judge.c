// Each pair's own error, and whether rounding accounts for it.
#include "ops/builder.h"
#include "tools/common/progress.h"
#include "tools/common/random.h"
#include "tools/ovcheck/diff/replay.h"

#include <math.h>
#include <string.h>
#include <strings.h>

// What honest arithmetic may cost one step, and a whole model, as a relative L2 error.
typedef struct {
    double step, model;
} Allowance;

static const Allowance SINGLE = {2e-5, 1e-3};
static const Allowance HALF = {5e-3, 5e-2};
// A fusion takes an f16 0.16663 for the 1/6 that it stands for.
static const Allowance FUSED_HALF_SCALAR = {1e-3, 5e-2};
static const Allowance FAST = {5e-3, 2e-2}; // ten times the most that real networks show
static const Allowance BOTH_QUANTISED = {1e-2, 2e-1};
static const Allowance ONE_QUANTISED = {1e-1, 3e-1};
// Between two sets of layers that run in f64, any change that f32 could show is real.
static const double VISIBLE_IN_F32 = 1e-7;

static void widen(Allowance *allowance, Allowance other) {
    *allowance =
        (Allowance){fmax(allowance->step, other.step), fmax(allowance->model, other.model)};
}

static const char *device_of(const Side *side) {
    return side->options.device ? side->options.device : "CPU";
}

static Allowance allowance_of_device(const Side *side) {
    if (strstr(side->description, "i16")) // GNA, unless it is set to compute in floats
        return strstr(side->description, "i8") ? ONE_QUANTISED : BOTH_QUANTISED;
    if (precision_type(&side->options) == OVR_F16)
        return HALF;
    return precision_type(&side->options) == OVR_UNDEFINED ? FAST : SINGLE;
}

typedef struct {
    bool narrow_constants, narrow_scalars, rounds_data, quantised, reads_state;
} Traits;

static void add_traits(Traits *traits, const Node *node) {
    const bool converts = node_is(node, "Convert");
    const bool narrow =
        node_is(node, "Constant") && type_is_narrow_float(type_in_file(node->outputs));
    traits->reads_state |= node_is(node, "ReadValue");
    traits->narrow_constants |= narrow;
    traits->narrow_scalars |= narrow && shape_count(&node->outputs->shape) == 1;
    traits->rounds_data |=
        converts && type_is_narrow_float(node->outputs->type) && !(node->hints & HINT_NO_ROUNDING);
    traits->quantised |=
        node_is(node, "FakeQuantize") || node_is(node, "FakeConvert") ||
        (converts && value_is_constant(node->inputs[0]) && type_bits(node->inputs[0]->type) <= 8 &&
         node->inputs[0]->type != OVR_BOOLEAN);
    for (int i = 0; i < node->body_count; i++)
        for (const Node *inner = node->bodies[i].graph->first; inner; inner = inner->next)
            add_traits(traits, inner);
}

static Traits traits_of(const Region *region) {
    Traits traits = {0};
    for (int i = 0; i < region->node_count; i++)
        add_traits(&traits, region->nodes[i]);
    return traits;
}

static Allowance allowance_of_step(const Replay *replay) {
    const Diff *diff = replay->diff;
    const Traits a = traits_of(&replay->a), b = traits_of(&replay->b);
    Allowance allowance = allowance_of_device(&diff->a);
    widen(&allowance, allowance_of_device(&diff->b));
    // Constants that could be paired are rounded alike in the replay, and cost the step nothing.
    const bool unpaired = replay->match.counts[MISMATCH_STRUCTURE] > 0;
    if (a.rounds_data || b.rounds_data || type_is_narrow_float(replay->actual.type) ||
        (unpaired && (a.narrow_constants || b.narrow_constants)))
        widen(&allowance, HALF);
    if (b.narrow_scalars && strcasecmp(device_of(&diff->a), device_of(&diff->b)) != 0)
        widen(&allowance, FUSED_HALF_SCALAR);
    if (replay->match.counts[MISMATCH_ROUNDING] && (a.narrow_constants || b.narrow_constants))
        widen(&allowance, (Allowance){0, HALF.model});
    if (a.quantised || b.quantised)
        widen(&allowance, a.quantised == b.quantised ? BOTH_QUANTISED : ONE_QUANTISED);
    return allowance;
}

static double error_against(const Replay *replay, const Tensor *actual, const Tensor *expected) {
    const Comparison comparison = compare_tensors(actual, expected);
    return pair_error(replay->pair, &comparison);
}

static Status shake(const Tensor *tensor, double size, uint64_t seed, Arena *arena, Tensor *shaken,
                    Error *error) {
    Tensor noise = {OVR_F64, tensor->shape};
    TRY(random_tensor(&noise, seed, arena, error));
    double *values = noise.data;
    for (Runs runs = {tensor}; runs_next(&runs);)
        for (int64_t i = 0; i < runs.count; i++)
            values[runs.start + i] = runs.a[i] * (1 + size * (2 * values[runs.start + i] - 1));
    return tensor_duplicate(&noise, tensor->type, arena, shaken, error);
}

// A step that cancels large terms, or that has a threshold, magnifies rounding. It is allowed as
// much as it moves when its inputs are disturbed by the tolerance.
static Status allow_for_sensitivity(const Replay *replay, const Tensor *expected, double size,
                                    double *tolerance, Error *error) {
    const Tensors inputs = replay->inputs;
    Tensor *shaken = arena_copy(replay->arena, inputs.items, inputs.count, sizeof(Tensor));
    REQUIRE_MEMORY(shaken, error);
    for (int i = 0; i < inputs.count; i++)
        if (type_is_float(shaken[i].type))
            TRY(shake(&inputs.items[i], size, i, replay->arena, &shaken[i], error));
    Tensor moved;
    TRY(replay_rounded_alike(replay, &replay->diff->a.options, (Tensors){shaken, inputs.count},
                             &moved, error));
    const double movement = error_against(replay, &moved, expected);
    if (isfinite(movement))
        *tolerance = fmax(*tolerance, movement);
    return OVR_OK;
}

// Beside another attribute, other weights may be the same ones transposed.
static bool has_other_weights(const Match *match) {
    for (int i = 0; i < match->count && !match->counts[MISMATCH_ATTRIBUTE]; i++) {
        const Mismatch *item = &match->items[i];
        if (item->kind == MISMATCH_CONSTANT && type_is_float(item->b->type) && !item->sets_shape &&
            shape_equal(&item->a->shape, &item->b->shape))
            return true;
    }
    return false;
}

// The files differ in an attribute or a constant, by too little to stand out from rounding. Running
// both in f64 tells a harmless spelling from a small fault, such as a wrong epsilon.
static Status weigh_small_difference(const Replay *replay, Pair *pair, Error *error) {
    const ovr_options exact = reference_options(&replay->diff->a.options, "f64");
    Tensor a, b;
    TRY(replay_rounded_alike(replay, &exact, replay->inputs, &a, error));
    TRY(replay_b(replay, &exact, &b, error));
    const double effect = error_against(replay, &b, &a);
    if (effect > VISIBLE_IN_F32) {
        pair->unexplained = effect;
        pair->tolerance = VISIBLE_IN_F32;
    } else {
        pair->differs_unseen = has_other_weights(&replay->match);
    }
    return OVR_OK;
}

static Status measure(const Replay *replay, Pair *pair, double allowed, Error *error) {
    const int *mismatches = replay->match.counts;
    Tensor expected;
    TRY(replay_as_written(replay, &expected, error));
    pair->own = pair->unexplained = error_against(replay, &replay->actual, &expected);
    // No rounding excuses a wrong shape.
    if (!shape_equal(&replay->actual.shape, &expected.shape) && !pair->is_ranked)
        return OVR_OK;
    if (pair->own > 0 && mismatches[MISMATCH_ROUNDING]) {
        TRY(replay_rounded_alike(replay, &replay->diff->a.options, replay->inputs, &expected,
                                 error));
        pair->unexplained = error_against(replay, &replay->actual, &expected);
    }
    if (!isnan(replay->diff->tolerance))
        return OVR_OK;
    if (pair->unexplained > pair->tolerance && isfinite(pair->unexplained))
        TRY(allow_for_sensitivity(replay, &expected, allowed, &pair->tolerance, error));
    if (pair->unexplained <= pair->tolerance && !mismatches[MISMATCH_STRUCTURE] &&
        mismatches[MISMATCH_ATTRIBUTE] + mismatches[MISMATCH_CONSTANT] > 0)
        TRY(weigh_small_difference(replay, pair, error));
    return OVR_OK;
}

static double worst_input(const Diff *diff, const Region *region) {
    double worst = 0;
    for (int i = 0; i < region->input_count; i++)
        worst = fmax(worst, diff->pairs[diff->b.pair_of[region->inputs[i]->id]].total);
    return worst;
}

// For layers that A cannot run on B's inputs, all there is to go by is a jump in the total error.
static PairVerdict judge_by_jump(const Diff *diff, const Replay *replay, Pair *pair) {
    enum { JUMP = 10 };
    pair->own = pair->unexplained = NAN;
    const double before =
        fmax(worst_input(diff, &replay->b), pair->reads_state ? diff->first_run_error : 0);
    const double expected = fmax(HALF.step, pair->tolerance) + JUMP * before;
    return pair->total > expected && !pair->is_ranked ? PAIR_WRONG : PAIR_AGREES;
}

static void mark_ends(Diff *diff, const Replay *replay, Pair *pair) {
    pair->is_end |= pair->is_output && !pair->is_ranked;
    for (int i = 0; i < replay->b.input_count && pair->is_ranked; i++) {
        Pair *input = &diff->pairs[diff->b.pair_of[replay->b.inputs[i]->id]];
        input->is_end |= !input->is_ranked && input->verdict != PAIR_INPUT;
    }
}

static Status judge_pair(Diff *diff, Pair *pair, Allowance *widest, Arena *arena, Error *error) {
    Replay replay;
    TRY(replay_prepare(&replay, diff, pair, arena, error));
    mark_ends(diff, &replay, pair);
    const Allowance allowance = allowance_of_step(&replay);
    widen(widest, allowance);
    pair->tolerance = !isnan(diff->tolerance)      ? diff->tolerance
                      : is_quantity(pair->b->type) ? allowance.step
                                                   : 0;
    pair->reads_state = diff->earlier_count &&
                        (traits_of(&replay.a).reads_state || traits_of(&replay.b).reads_state);
    const Status status =
        pair->reads_state ? OVR_UNSUPPORTED : measure(&replay, pair, allowance.step, error);
    if (status == OVR_INVALID || status == OVR_UNSUPPORTED)
        pair->verdict = judge_by_jump(diff, &replay, pair);
    else if (status != OVR_OK)
        return status;
    else if (pair->unexplained > pair->tolerance)
        pair->verdict = PAIR_WRONG;
    else if (pair->own > pair->tolerance)
        pair->verdict = PAIR_ROUNDED;
    return OVR_OK;
}

Status diff_judge(Diff *diff, Error *error) {
    Allowance widest = SINGLE;
    Progress progress = progress_start(diff->pair_count);
    Arena arena = {0};
    Status status = OVR_OK;
    for (int i = 0; i < diff->pair_count && status == OVR_OK; i++) {
        Pair *pair = &diff->pairs[i];
        progress_show(&progress, i, pair->b->producer->name);
        if (pair->verdict == PAIR_AGREES)
            status = judge_pair(diff, pair, &widest, &arena, error);
        arena_reset(&arena);
    }
    progress_clear(&progress);
    arena_free(&arena);
    if (isnan(diff->output_tolerance))
        diff->output_tolerance = fmax(widest.model, diff->tolerance);
    return status;
}
