#include "tools/ovcheck/diff/match.h"

#include "core/text.h"
#include "ops/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const Value *a, *b;
    const Node *layer;
    bool sets_shape;
} Place;

typedef struct {
    const Diff *diff; // NULL inside a body, where nothing is paired
    Place start;      // walked through, though it is a pair
    bool *visited;    // by A's node id
    Place *pending;
    int pending_count, pending_most;
    Arena *arena;
    Match *match;
    Error *error;
} Walk;

static Status note(Walk *walk, const Place *place, Mismatch mismatch) {
    Match *match = walk->match;
    match->items = arena_grow(walk->arena, match->items, match->count, sizeof mismatch);
    REQUIRE_MEMORY(match->items, walk->error);
    if (mismatch.kind == MISMATCH_STRUCTURE && place->sets_shape)
        mismatch.kind = MISMATCH_SHAPE_PATH;
    mismatch.a = place->a;
    mismatch.b = place->b;
    mismatch.layer = place->layer;
    mismatch.sets_shape = place->sets_shape;
    match->items[match->count++] = mismatch;
    match->counts[mismatch.kind]++;
    return OVR_OK;
}

// ---- Constants ----

// Converters that fold constants round more than once, so single values get some room, but on
// average the error must be that of one rounding.
static bool is_narrow_rounding(const Tensor *wide, const Tensor *narrow, ElementType type,
                               int64_t *lost) {
    const bool half = type != OVR_BF16;
    const double unit = half ? 0x1p-11 : 0x1p-8;
    const double smallest_normal = half ? 0x1p-14 : 0x1p-126;
    const double highest = type_highest(type);
    double squares = 0;
    for (Runs runs = {wide, narrow}; runs_next(&runs);)
        for (int64_t i = 0; i < runs.count; i++) {
            const double exact = runs.a[i], rounded = runs.b[i], size = fabs(exact);
            if (exact == rounded || (isnan(exact) && isnan(rounded)))
                continue;
            if (size > highest && rounded * copysign(1, exact) >= highest) {
                ++*lost;
                continue;
            }
            const double units =
                fabs(exact - rounded) / (unit * (size > smallest_normal ? size : smallest_normal));
            if (!(units <= 4))
                return false;
            *lost += rounded == 0;
            squares += rounded == 0 ? 0 : units * units;
        }
    return squares <= (double)tensor_count(wide);
}

static bool is_rounding(const Place *place, const Tensor *a, const Tensor *b, int64_t *lost) {
    const ElementType a_type = type_in_file(place->a), b_type = type_in_file(place->b);
    if (!type_is_float(a->type) || !type_is_float(b->type))
        return false;
    if (type_is_narrow_float(b_type) && type_bits(a_type) >= type_bits(b_type))
        return is_narrow_rounding(a, b, b_type, lost);
    if (type_is_narrow_float(a_type))
        return is_narrow_rounding(b, a, a_type, lost);
    // Folding in another order costs a few units of f32, of the largest term that went into a sum.
    const Comparison comparison = compare_tensors(b, a);
    return comparison.max_absolute <= 0x1p-20 * measure_magnitude(a).peak &&
           comparison.unmasked_l2 <= 0x1p-20;
}

// As [1,1,8] and [8] do.
static bool broadcast_alike(const Shape *a, const Shape *b) {
    for (int i = 1; i <= max_i64(a->rank, b->rank); i++)
        if ((i <= a->rank ? a->dims[a->rank - i] : 1) != (i <= b->rank ? b->dims[b->rank - i] : 1))
            return false;
    return true;
}

static Status match_constants(Walk *walk, const Place *place) {
    const Tensor a = value_tensor(place->a), b = value_tensor(place->b);
    if (!broadcast_alike(&a.shape, &b.shape))
        return note(walk, place, (Mismatch){MISMATCH_CONSTANT});
    if (!a.data || !b.data || a.data == b.data ||
        (a.type == b.type && memcmp(a.data, b.data, tensor_bytes(&a)) == 0))
        return OVR_OK;
    const Tensor b_like_a = {b.type, a.shape, b.data};
    int64_t lost = 0;
    if (is_rounding(place, &a, &b_like_a, &lost))
        return note(walk, place, (Mismatch){MISMATCH_ROUNDING, .lost = lost});
    if (compare_tensors(&b_like_a, &a).unequal == 0)
        return OVR_OK;
    return note(walk, place, (Mismatch){MISMATCH_CONSTANT});
}

// ---- Attributes ----

// "1, 1" is "1,1", and 1e-05 is 9.9999997473787516e-06.
static bool same_setting(const char *a, const char *b) {
    double x, y;
    while (text_take_float(&a, &x)) {
        if (!text_take_float(&b, &y) || (x != y && (x == trunc(x) || (float)x != (float)y)))
            return false;
        text_take(&a, ",");
        text_take(&b, ",");
    }
    return strcasecmp(a, b) == 0;
}

static bool bears_on_values(const Attribute *attribute) {
    static const char *const LABELS[] = {"output_names", "variable_id", "variable_type"};
    for (int i = 0; i < COUNT_OF(LABELS); i++)
        if (strcmp(attribute->name, LABELS[i]) == 0)
            return false;
    return true;
}

static Status match_attributes(Walk *walk, const Place *place) {
    const Spelling *a = &place->a->producer->spelling, *b = &place->b->producer->spelling;
    for (int i = 0; i < b->attribute_count + a->attribute_count; i++) {
        const bool of_b = i < b->attribute_count;
        const Attribute *own = of_b ? &b->attributes[i] : &a->attributes[i - b->attribute_count];
        const char *other = spelling_find(of_b ? a : b, own->name);
        if (bears_on_values(own) && (!other || (of_b && !same_setting(other, own->value))))
            TRY(note(walk, place, (Mismatch){MISMATCH_ATTRIBUTE, .attribute = own->name}));
    }
    return OVR_OK;
}

// ---- The walk ----

static int pair_of_a(const Walk *walk, const Value *value) {
    return walk->diff && value != walk->start.a ? walk->diff->a.pair_of[value->id] : -1;
}

static int pair_of_b(const Walk *walk, const Value *value) {
    return walk->diff && value != walk->start.b ? walk->diff->b.pair_of[value->id] : -1;
}

static bool only_retypes(const Value *value) {
    const Node *node = value->producer;
    return node_is(node, "Result") || (node_is(node, "Convert") && type_is_float(value->type) &&
                                       type_is_float(node->inputs[0]->type));
}

static Place past_retyping(const Walk *walk, Place place) {
    while (pair_of_a(walk, place.a) < 0 && only_retypes(place.a))
        place.a = place.a->producer->inputs[0];
    while (pair_of_b(walk, place.b) < 0 && only_retypes(place.b))
        place.b = place.b->producer->inputs[0];
    return place;
}

static bool are_alike(const Walk *walk, const Place *place) {
    const int a = pair_of_a(walk, place->a), b = pair_of_b(walk, place->b);
    return a >= 0 || b >= 0 ? a == b : place->a->producer->op == place->b->producer->op;
}

static Status push(Walk *walk, Place place) {
    if (walk->pending_count == walk->pending_most) {
        walk->pending = arena_grow(walk->arena, walk->pending, walk->pending_most++, sizeof place);
        REQUIRE_MEMORY(walk->pending, walk->error);
    }
    walk->pending[walk->pending_count++] = place;
    return OVR_OK;
}

static Status push_inputs(Walk *walk, const Place *place) {
    const Node *a = place->a->producer, *b = place->b->producer;
    int swap = 0;
    if ((a->op->flags & OP_COMMUTATIVE) && a->input_count == 2) {
        const Place straight = past_retyping(walk, (Place){a->inputs[0], b->inputs[0]});
        const Place crossed = past_retyping(walk, (Place){a->inputs[0], b->inputs[1]});
        swap = !are_alike(walk, &straight) && are_alike(walk, &crossed);
    }
    for (int i = 0; i < a->input_count; i++) {
        const bool sets_shape = place->sets_shape || (i < 32 && (a->op->shape_inputs >> i & 1));
        TRY(push(walk, past_retyping(walk, (Place){a->inputs[i], b->inputs[i ^ swap], place->layer,
                                                   sets_shape})));
    }
    return OVR_OK;
}

static Status drain(Walk *walk);

static Status match_bodies(const Walk *outer, const Graph *a, const Graph *b) {
    Walk walk = {.visited = ARENA_NEW(outer->arena, bool, a->node_ids),
                 .arena = outer->arena,
                 .match = outer->match,
                 .error = outer->error};
    REQUIRE_MEMORY(walk.visited, walk.error);
    for (int i = 0; i < min_i64(a->result_count, b->result_count); i++)
        TRY(push(&walk, past_retyping(&walk, (Place){a->results[i]->outputs, b->results[i]->outputs,
                                                     b->results[i]})));
    return drain(&walk);
}

static bool same_port_maps(const PortMap *a, const PortMap *b, int count) {
    for (int i = 0; i < count; i++)
        if (a[i].outer != b[i].outer || a[i].inner != b[i].inner || a[i].sliced != b[i].sliced ||
            a[i].axis != b[i].axis || a[i].start != b[i].start || a[i].end != b[i].end ||
            a[i].stride != b[i].stride || a[i].part_size != b[i].part_size)
            return false;
    return true;
}

static bool wired_alike(const Body *a, const Body *b) {
    return a->input_count == b->input_count && a->output_count == b->output_count &&
           a->back_edge_count == b->back_edge_count &&
           same_port_maps(a->inputs, b->inputs, a->input_count) &&
           same_port_maps(a->outputs, b->outputs, a->output_count) &&
           (a->back_edge_count == 0 ||
            memcmp(a->back_edges, b->back_edges, a->back_edge_count * sizeof(BackEdge)) == 0);
}

static Status match_layers(Walk *walk, Place place) {
    const Node *a = place.a->producer, *b = place.b->producer;
    if (value_is_constant(place.a) && value_is_constant(place.b))
        return match_constants(walk, &place);
    if (!value_is_constant(place.b) && (!walk->diff || walk->diff->b.is_data[place.b->id]))
        place = (Place){place.a, place.b, b};
    if (a->op != b->op || a->input_count != b->input_count || place.a->index != place.b->index)
        return note(walk, &place, (Mismatch){MISMATCH_STRUCTURE});
    if (walk->visited[a->id] || node_is(a, "Parameter"))
        return OVR_OK;
    walk->visited[a->id] = true;
    TRY(match_attributes(walk, &place));
    for (int i = 0; i < min_i64(a->body_count, b->body_count); i++) {
        if (!wired_alike(&a->bodies[i], &b->bodies[i]))
            TRY(note(walk, &place, (Mismatch){MISMATCH_WIRING}));
        TRY(match_bodies(walk, a->bodies[i].graph, b->bodies[i].graph));
    }
    return push_inputs(walk, &place);
}

static Status drain(Walk *walk) {
    while (walk->pending_count > 0) {
        Place place = walk->pending[--walk->pending_count];
        const int a = pair_of_a(walk, place.a), b = pair_of_b(walk, place.b);
        if (a < 0 && b < 0) {
            TRY(match_layers(walk, place));
        } else if (a != b) {
            if (b < 0 && walk->diff->b.is_data[place.b->id])
                place.layer = place.b->producer; // a layer that only B has
            TRY(note(walk, &place, (Mismatch){MISMATCH_STRUCTURE}));
        }
    }
    return OVR_OK;
}

// Converters compute one shape in many ways, and an attribute that one file leaves out usually
// holds its default in the other.
static bool is_often_harmless(const Mismatch *mismatch) {
    if (mismatch->kind == MISMATCH_SHAPE_PATH)
        return true;
    return mismatch->kind == MISMATCH_ATTRIBUTE &&
           (!spelling_find(&mismatch->a->producer->spelling, mismatch->attribute) ||
            !spelling_find(&mismatch->b->producer->spelling, mismatch->attribute));
}

static int by_likelihood(const void *first, const void *second) {
    const Mismatch *x = first, *y = second;
    if (is_often_harmless(x) != is_often_harmless(y))
        return is_often_harmless(x) - is_often_harmless(y);
    if (x->layer != y->layer)
        return x->layer->id - y->layer->id;
    return x->attribute && y->attribute ? strcmp(x->attribute, y->attribute) : x->b->id - y->b->id;
}

Status match_values(const Diff *diff, const Value *a, const Value *b, Arena *arena, Match *match,
                    Error *error) {
    *match = (Match){0};
    Walk walk = {
        diff,           {a, b, b->producer}, ARENA_NEW(arena, bool, diff->a.model->graph->node_ids),
        .arena = arena, .match = match,      .error = error};
    REQUIRE_MEMORY(walk.visited, error);
    TRY(push(&walk, past_retyping(&walk, walk.start)));
    TRY(drain(&walk));
    if (match->count)
        qsort(match->items, match->count, sizeof(Mismatch), by_likelihood);
    return OVR_OK;
}
