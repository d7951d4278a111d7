// Runs B and then A, and lists the tensors that both produced.
#include "tools/ovcheck/diff/diff.h"

#include "ops/op.h"

#include <math.h>
#include <string.h>

typedef struct {
    Diff *diff;
    Side *side;
    Arena scratch;
    Status status; // the first failure, since an observer cannot return one
    Error *error;
} Tracer;

double pair_error(const Pair *pair, const Comparison *comparison) {
    if (is_quantity(pair->b->type) || comparison->unequal == 0)
        return fmax(comparison->relative_l2, comparison->unmasked_l2);
    return (double)comparison->unequal / (double)comparison->count;
}

static Status record(Tracer *tracer, const Value *value, const Tensor *tensor) {
    Diff *diff = tracer->diff;
    Sighting *sighting = &tracer->side->sightings[value->id];
    sighting->seen = true;
    sighting->shape = tensor->shape;
    sighting->magnitude = measure_magnitude(tensor);
    if (!sighting->partner)
        return OVR_OK;
    if (tracer->side == &diff->b)
        return spill_put(&diff->spill, tensor, &sighting->spilled, tracer->error);

    Sighting *other = &diff->b.sightings[sighting->partner->id];
    if (!other->seen)
        return OVR_OK;
    Tensor stored;
    arena_reset(&tracer->scratch);
    TRY(spill_get(&diff->spill, &other->spilled, &tracer->scratch, &stored, tracer->error));
    other->comparison = compare_tensors(&stored, tensor);
    return OVR_OK;
}

// A device may add steps of its own under a layer's name. The layer's result comes last.
static void on_activation(void *user, const ovr_activation *activation) {
    Tracer *tracer = user;
    const Tensor *tensor = &activation->tensor;
    const Value *value = side_find_value(tracer->side, activation->layer, activation->output_index);
    if (tracer->status == OVR_OK && value && tracer->side->is_data[value->id] &&
        type_is_float(tensor->type) == type_is_float(value->type) &&
        shapes_compatible(&tensor->shape, &value->shape))
        tracer->status = record(tracer, value, tensor);
}

static Status run_earlier(const Diff *diff, const Side *side, Engine *engine, Arena *arena,
                          Error *error) {
    for (int run = 0; run < diff->earlier_count; run++) {
        Tensors inputs = {ARENA_NEW(arena, Tensor, side->inputs.count), side->inputs.count};
        REQUIRE_MEMORY(inputs.items, error);
        for (int i = 0; i < inputs.count; i++)
            inputs.items[i] =
                diff->earlier_inputs[run].items[side->input_sources ? side->input_sources[i] : i];
        TRY(engine_run(engine, inputs, arena, &(Tensors){0}, error));
        arena_reset(arena);
    }
    return OVR_OK;
}

static Status run_observed(Tracer *tracer, Engine *engine, Arena *arena, Error *error) {
    Diff *diff = tracer->diff;
    Side *side = tracer->side;
    const Graph *graph = side->model->graph;
    TRY(engine_start(engine, side->model, &side->options, error));
    side->description = arena_strdup(&diff->arena, ovr_compiled_description(engine->compiled));
    REQUIRE_MEMORY(side->description, error);
    for (int i = 0; i < side->inputs.count; i++) {
        const Value *port = &graph->parameters[i]->outputs[0];
        Tensor *input = &side->inputs.items[i];
        if (input->type != port->type)
            TRY(tensor_duplicate(input, port->type, &diff->arena, input, error));
        TRY(record(tracer, port, input));
    }

    Tensors outputs = {0};
    Error failure;
    Status status = run_earlier(diff, side, engine, arena, &failure);
    ovr_request_observe(engine->request,
                        &(ovr_observer){.on_activation = on_activation, .user = tracer});
    if (status == OVR_OK)
        status = engine_run(engine, side->inputs, arena, &outputs, &failure);
    TRY(tracer->status);
    if (status == OVR_INVALID && side == &diff->b) { // a difference, if A does run
        diff->failure = arena_strdup(&diff->arena, failure.message);
        return diff->failure ? OVR_OK : NO_MEMORY(error);
    }
    if (status != OVR_OK)
        *error = failure;
    for (int i = 0; i < outputs.count; i++)
        TRY(record(tracer, &graph->results[i]->outputs[0], &outputs.items[i]));
    return status;
}

static Status trace_side(Diff *diff, Side *side, Error *error) {
    Tracer tracer = {diff, side, .error = error};
    Engine engine = {0};
    Arena arena = {0};
    const Status status = run_observed(&tracer, &engine, &arena, error);
    if (status != OVR_OK)
        error_prefix(error, "%s", side->label);
    engine_stop(&engine);
    arena_free(&arena);
    arena_free(&tracer.scratch);
    return status;
}

// ---- The list of pairs ----

static bool ranks_its_input(const Node *node) {
    static const char *const RANKING_OPS[] = {"TopK", "Detection",         "Proposal", "Nms",
                                              "NMS",  "NonMaxSuppression", "CTCGreedy"};
    for (int i = 0; i < COUNT_OF(RANKING_OPS); i++)
        if (strstr(node->op->name, RANKING_OPS[i]))
            return true;
    return (node->op->flags & OP_DATA_DEPENDENT) && node->input_count > 0 &&
           node->inputs[0]->type != OVR_STRING;
}

// An output needs no pair of its own if the values that feed it are one.
static Pair *pair_feeding(const Diff *diff, const Value *a, const Value *b) {
    if (!node_is(b->producer, "Result"))
        return NULL;
    const int index = diff->b.pair_of[b->producer->inputs[0]->id];
    return index >= 0 && diff->pairs[index].a == a->producer->inputs[0] ? &diff->pairs[index]
                                                                        : NULL;
}

static Status add_pair(Diff *diff, const Value *b, bool is_ranked, Error *error) {
    const Sighting *sighting = sighting_of(&diff->b, b);
    const Value *a = sighting->partner;
    if (!a || !sighting->seen || !sighting_of(&diff->a, a)->seen)
        return OVR_OK;
    Pair pair = {a, b, .is_output = node_is(b->producer, "Result"), .is_ranked = is_ranked,
                 .verdict = node_is(b->producer, "Parameter") ? PAIR_INPUT : PAIR_AGREES};
    pair.own = pair.unexplained = pair.tolerance = NAN;
    pair.total = pair_error(&pair, &sighting->comparison);
    Pair *feeding = pair_feeding(diff, a, b);
    if (feeding && feeding->verdict != PAIR_INPUT) {
        feeding->is_output = true;
        return OVR_OK;
    }
    diff->pairs = arena_grow(&diff->arena, diff->pairs, diff->pair_count, sizeof pair);
    REQUIRE_MEMORY(diff->pairs, error);
    diff->a.pair_of[a->id] = diff->b.pair_of[b->id] = diff->pair_count;
    diff->pairs[diff->pair_count++] = pair;
    return OVR_OK;
}

static Status list_pairs(Diff *diff, Error *error) {
    const Graph *graph = diff->b.model->graph;
    bool *ranked = ARENA_NEW(&diff->arena, bool, graph->node_ids);
    REQUIRE_MEMORY(ranked, error);
    for (const Node *node = graph->first; node; node = node->next) {
        for (int i = 0; i < node->input_count; i++)
            ranked[node->id] |= ranked[node->inputs[i]->producer->id] ||
                                (diff->b.is_data[node->inputs[i]->id] && ranks_its_input(node));
        for (int i = 0; i < node->output_count; i++)
            TRY(add_pair(diff, &node->outputs[i], ranked[node->id], error));
    }
    return OVR_OK;
}

// Two conversions may give one name to different things, as when one folds a scale into the layer
// before it, or keeps another layout. Such a pair is far apart while everything after it is close.
// It is dropped, so that the layers on both sides of it are judged as one step.
static Status drop_pairs_that_rejoin(Diff *diff, Error *error) {
    static const double CLOSE = 1e-2, DROP = 30;
    const Graph *graph = diff->b.model->graph;
    double *after = ARENA_NEW(&diff->arena, double, graph->value_ids); // the next pairs' worst
    REQUIRE_MEMORY(after, error);
    for (const Node *node = graph->last; node; node = node->previous) {
        double worst = node->op->flags & OP_SINK ? INFINITY : 0;
        for (int i = 0; i < node->output_count; i++) {
            const Value *value = &node->outputs[i];
            const int index = diff->b.pair_of[value->id];
            Pair *pair = index < 0 ? NULL : &diff->pairs[index];
            if (pair && pair->verdict != PAIR_INPUT && !pair->is_output && value->uses &&
                after[value->id] <= CLOSE && pair->total > fmax(CLOSE, DROP * after[value->id])) {
                pair->verdict = PAIR_REJOINS;
                diff->a.pair_of[pair->a->id] = diff->b.pair_of[value->id] = -1;
                pair = NULL;
            }
            worst = fmax(worst, pair ? pair->total : after[value->id]);
        }
        for (int i = 0; i < node->input_count && !(node->op->flags & OP_READS_SHAPE); i++)
            after[node->inputs[i]->id] = fmax(after[node->inputs[i]->id], worst);
    }
    return OVR_OK;
}

Status diff_trace(Diff *diff, Error *error) {
    TRY(trace_side(diff, &diff->b, error));
    TRY(trace_side(diff, &diff->a, error));
    TRY(list_pairs(diff, error));
    return drop_pairs_that_rejoin(diff, error);
}
