#include "tools/ovcheck/shapes/search.h"

#include "core/bounds.h"
#include "ops/infer.h"
#include "ops/shape_paths.h"

#include <inttypes.h>
#include <string.h>

// By default sizes go to twice the largest f16, or for a big graph as far as takes a few seconds.
enum { MOST_DEFAULT_SIZE = 1 << 17, LEAST_DEFAULT_SIZE = 4200, DEFAULT_NODE_VISITS = 4000000 };

typedef struct {
    Graph *graph;
    ShapeSearch *search;
    Bounds (*bounds)[MAX_RANK]; // for each input and axis
    Shape *trial;
    Arena *arena;
    Arena values; // what inference works out for one trial
    Arena scratch;
    Error refusal; // why the model does not take the latest trial
    Error *error;
} Searcher;

static void read_bounds(const Node *parameter, Bounds bounds[MAX_RANK]) {
    for (int axis = 0; axis < MAX_RANK; axis++) {
        const Bounds given = parameter_bounds(parameter, axis);
        bounds[axis] =
            (Bounds){clamp_i64(given.low, 1, INT32_MAX), clamp_i64(given.high, 1, INT32_MAX)};
    }
}

static void allocate_in(Graph *graph, Arena *arena) {
    graph->arena = arena;
    for (Node *node = graph->first; node; node = node->next)
        for (int i = 0; i < node->body_count; i++)
            allocate_in(node->bodies[i].graph, arena);
}

// Inference passes over a branch that is not taken, which would keep the last trial's values.
static void forget_inference(Graph *graph) {
    for (Node *node = graph->first; node; node = node->next) {
        for (int i = 0; node->op->infer && i < node->output_count; i++) {
            node->outputs[i].type = OVR_UNDEFINED;
            node->outputs[i].data = NULL;
        }
        for (int i = 0; i < node->body_count; i++)
            forget_inference(node->bodies[i].graph);
    }
}

// Gives `size` to the dynamic batch dimensions, or to all the other dynamic ones. Returns whether
// any of them can take it.
static bool set_sizes(const Searcher *searcher, bool of_batch, int64_t size) {
    bool within_bounds = false;
    for (int i = 0; i < searcher->graph->parameter_count; i++) {
        const Shape *given = &searcher->search->input_shapes[i];
        for (int axis = 0; axis < given->rank; axis++) {
            if (given->dims[axis] != DYNAMIC || (axis == 0 && given->rank > 1) != of_batch)
                continue;
            const Bounds bounds = searcher->bounds[i][axis];
            searcher->trial[i].dims[axis] = clamp_i64(size, bounds.low, bounds.high);
            within_bounds |= size <= bounds.high;
        }
    }
    return within_bounds;
}

static Status try_shapes(Searcher *searcher, bool *accepted) {
    Graph *graph = searcher->graph;
    ShapeSearch *search = searcher->search;
    Status status = OVR_OK;
    for (int i = 0; i < graph->parameter_count && status == OVR_OK; i++) {
        graph->parameters[i]->outputs[0].shape = searcher->trial[i];
        status = shape_check(&searcher->trial[i], &searcher->refusal);
    }
    forget_inference(graph);
    arena_reset(&searcher->values);
    status = status == OVR_OK ? graph_infer(graph, &searcher->refusal) : status;
    REQUIRE_MEMORY(status != OVR_NO_MEMORY, searcher->error);
    *accepted = status == OVR_OK;

    const Arithmetic first = search->replay.declares_narrow ? AS_DECLARED : ALL_F16;
    for (Arithmetic arithmetic = first; *accepted && arithmetic < ARITHMETIC_COUNT; arithmetic++) {
        int found;
        TRY(shape_replay_find_faults(&search->replay, arithmetic, searcher->trial,
                                     &searcher->scratch, &found, searcher->error));
        search->faults[arithmetic] += found;
        if (found) // the faults keep this array
            searcher->trial =
                arena_copy(searcher->arena, searcher->trial, graph->parameter_count, sizeof(Shape));
        REQUIRE_MEMORY(searcher->trial, searcher->error);
    }
    return OVR_OK;
}

static bool is_finished(const ShapeSearch *search) {
    const int all = search->replay.shape_count;
    return search->faults[search->replay.declares_narrow ? AS_DECLARED : ALL_F16] == all;
}

// Sizes that the model refuses are passed over. `smallest` is the first that it takes, if any.
static Status sweep(Searcher *searcher, bool of_batch, int64_t most, int64_t *smallest) {
    ShapeSearch *search = searcher->search;
    for (int64_t size = 1; size <= most && !(*smallest && is_finished(search)); size++) {
        if (!set_sizes(searcher, of_batch, size) && size > 1)
            break;
        bool accepted;
        TRY(try_shapes(searcher, &accepted));
        search->largest_size = max_i64(search->largest_size, size);
        if (accepted && !*smallest)
            *smallest = size;
    }
    return OVR_OK;
}

static Status run_sweeps(Searcher *searcher, int64_t most) {
    int64_t smallest = 0;
    set_sizes(searcher, true, 1);
    TRY(sweep(searcher, false, most, &smallest));
    set_sizes(searcher, false, smallest);
    TRY(sweep(searcher, true, most, &smallest));
    if (smallest)
        return OVR_OK;
    REQUIRE(searcher->search->is_dynamic, searcher->error,
            "the model does not take these input shapes: %s", searcher->refusal.message);
    return INVALID(searcher->error,
                   "no one size up to %" PRId64 " suits all the dynamic dimensions, so give some "
                   "with --shape: %s",
                   most, searcher->refusal.message);
}

Status search_shapes(Graph *graph, const Shape *input_shapes, int most, Arena *arena,
                     ShapeSearch *search, Error *error) {
    *search = (ShapeSearch){.input_shapes = input_shapes};
    mark_shape_paths(graph);
    TRY(shape_replay_prepare(graph, arena, &search->replay, error));
    if (search->replay.shape_count == 0)
        return OVR_OK;

    const int count = graph->parameter_count;
    Searcher searcher = {graph,
                         search,
                         arena_alloc(arena, count, sizeof *searcher.bounds),
                         arena_copy(arena, input_shapes, count, sizeof(Shape)),
                         arena,
                         .error = error};
    REQUIRE_MEMORY(searcher.bounds && searcher.trial, error);
    for (int i = 0; i < count; i++) {
        REQUIRE(input_shapes[i].rank != DYNAMIC, error,
                "input \"%s\" may have any rank, so give its shape with --shape",
                graph->parameters[i]->name);
        search->is_dynamic |= !shape_is_static(&input_shapes[i]);
        read_bounds(graph->parameters[i], searcher.bounds[i]);
    }
    const int64_t suitable =
        clamp_i64(DEFAULT_NODE_VISITS / graph->node_ids, LEAST_DEFAULT_SIZE, MOST_DEFAULT_SIZE);
    Arena *own_arena = graph->arena;
    allocate_in(graph, &searcher.values);
    const Status status = run_sweeps(&searcher, most ? most : suitable);
    allocate_in(graph, own_arena);
    arena_free(&searcher.values);
    arena_free(&searcher.scratch);
    shape_replay_trace_faults(&search->replay);
    return status;
}
