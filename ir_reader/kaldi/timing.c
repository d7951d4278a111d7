#include "ir_reader/kaldi/timing.h"

#include "core/integer.h"

#include <string.h>

static const Timing TIMELESS = {NO_CONTEXT, NO_CONTEXT, NO_CONTEXT};

typedef struct {
    int arrival, earliest_reached; // for Tarjan's search, from 1
    bool entered, placed;          // for ordering a group
} Mark;

typedef struct {
    Timetable *table;
    Mark *marks;
    const NnetNode **stack;
    int stack_size, arrivals;
    Arena *arena;
    Error *error;
} Search;

Timing *timing_of(const Timetable *table, const NnetNode *node) {
    return &table->timings[node - table->nnet->nodes];
}

static Mark *mark_of(const Search *search, const NnetNode *node) {
    return &search->marks[node - search->table->nnet->nodes];
}

static int64_t widened(int64_t context, int64_t frames) {
    return context == NO_CONTEXT ? NO_CONTEXT : context + frames;
}

static void cover(Timing *timing, const Timing *other) {
    timing->left = max_i64(timing->left, other->left);
    timing->right = max_i64(timing->right, other->right);
    timing->latency = max_i64(timing->latency, other->latency);
}

// The context must do for any phase. Once it is fixed, so is the first time that Round can give.
static int64_t rounded_left(const Timetable *table, int64_t left, int64_t modulus) {
    if (!table->has_context || left == NO_CONTEXT)
        return widened(left, modulus - 1);
    return round_up(left - table->left_context, modulus) + table->left_context;
}

Timing descriptor_timing(const Timetable *table, const Descriptor *descriptor, int ignored) {
    Timing timing = TIMELESS;
    if (descriptor->kind == DESCRIPTOR_NODE) {
        timing = *timing_of(table, descriptor->node);
        if (timing.group == ignored)
            timing.right = timing.latency = NO_CONTEXT;
    }
    for (const Descriptor *part = descriptor->part; part; part = part->next) {
        const Timing needed = descriptor_timing(table, part, ignored);
        cover(&timing, &needed);
    }
    if (descriptor->kind == DESCRIPTOR_OFFSET) {
        timing.left = widened(timing.left, -descriptor->amount);
        timing.right = widened(timing.right, descriptor->amount);
        timing.latency = widened(timing.latency, descriptor->amount);
    }
    if (descriptor->kind == DESCRIPTOR_ROUND)
        timing.left = rounded_left(table, timing.left, descriptor->amount);
    if (descriptor->kind == DESCRIPTOR_IF_DEFINED)
        timing.left = timing.right = NO_CONTEXT;
    return timing;
}

// Appends the node to its group, after the members whose present frame it reads.
static Status place(Search *search, const NnetNode *node, Group *group) {
    Mark *mark = mark_of(search, node);
    if (mark->placed)
        return OVR_OK;
    REQUIRE(!mark->entered, search->error, "node \"%s\" depends on itself at the same frame",
            node->name);
    mark->entered = true;
    for (int i = 0; i < node->dependency_count; i++) {
        const Dependency *read = &node->dependencies[i];
        Timing *source = timing_of(search->table, read->node);
        if (source->group != search->table->group_count) {
            source->read_by_other_groups = true;
            continue;
        }
        group->is_recurrent = true;
        if (read->offset > 0)
            return UNSUPPORTED(search->error,
                               "node \"%s\" is in a recurrence that reads later frames, as a "
                               "bidirectional LSTM does, and that cannot be streamed",
                               node->name);
        if (read->offset == 0)
            TRY(place(search, read->node, group));
    }
    mark->placed = true;
    group->nodes[group->count++] = node;
    return OVR_OK;
}

static Timing node_timing(const Timetable *table, const NnetNode *node) {
    if (node->input)
        return descriptor_timing(table, node->input, timing_of(table, node)->group);
    // An i-vector describes the speaker, and so belongs to no one frame.
    const bool has_frames = node->kind == NNET_INPUT && strcmp(node->name, "ivector") != 0;
    return has_frames ? (Timing){0} : TIMELESS;
}

// Left contexts spread round a recurrence until they settle. They never do if a node cannot be
// computed without its own past.
static Status time_group(const Timetable *table, const Group *group, Error *error) {
    Timing shared = TIMELESS;
    for (int i = 0; i < group->count; i++)
        timing_of(table, group->nodes[i])->left = NO_CONTEXT;
    for (int pass = 0, changed = true; changed; pass++) {
        REQUIRE(pass <= group->count, error, "its recurrence has no IfDefined, and so no start");
        changed = false;
        for (int i = 0; i < group->count; i++) {
            const Timing needed = node_timing(table, group->nodes[i]);
            Timing *timing = timing_of(table, group->nodes[i]);
            changed |= needed.left != timing->left;
            timing->left = needed.left;
            cover(&shared, &needed);
        }
    }
    REQUIRE(!group->is_recurrent || shared.left != NO_CONTEXT, error,
            "its recurrence needs no frame of the input, and so has no start");
    if (max_i64(shared.left, shared.latency) > NNET_MOST_CONTEXT)
        return UNSUPPORTED(error, "its context is over %d frames", NNET_MOST_CONTEXT);
    for (int i = 0; i < group->count; i++) {
        timing_of(table, group->nodes[i])->right = shared.right;
        timing_of(table, group->nodes[i])->latency = shared.latency;
    }
    return OVR_OK;
}

// Makes a group of the stack's nodes from `first` up.
static Status close_group(Search *search, int first) {
    Timetable *table = search->table;
    Group *group = &table->groups[table->group_count++];
    group->nodes = ARENA_NEW(search->arena, const NnetNode *, search->stack_size - first);
    REQUIRE_MEMORY(group->nodes, search->error);
    for (int i = first; i < search->stack_size; i++)
        timing_of(table, search->stack[i])->group = table->group_count;
    for (int i = first; i < search->stack_size; i++)
        TRY(place(search, search->stack[i], group));
    search->stack_size = first;
    return nnet_blame(search->stack[first], time_group(table, group, search->error), search->error);
}

// Tarjan's search, which finds each strongly connected group after those that it reads.
static Status visit(Search *search, const NnetNode *node) {
    Mark *mark = mark_of(search, node);
    const int position = search->stack_size++;
    search->stack[position] = node;
    mark->arrival = mark->earliest_reached = ++search->arrivals;
    for (int i = 0; i < node->dependency_count; i++) {
        const NnetNode *source = node->dependencies[i].node;
        const Mark *reached = mark_of(search, source);
        if (!reached->arrival)
            TRY(visit(search, source));
        if (!timing_of(search->table, source)->group &&
            reached->earliest_reached < mark->earliest_reached)
            mark->earliest_reached = reached->earliest_reached;
    }
    return mark->earliest_reached == mark->arrival ? close_group(search, position) : OVR_OK;
}

Status timetable_make(const Nnet *nnet, const NnetNode *output, Arena *arena, Timetable *table,
                      Error *error) {
    const int count = nnet->node_count;
    *table = (Timetable){nnet, ARENA_NEW(arena, Timing, count), ARENA_NEW(arena, Group, count)};
    Search search = {.table = table,
                     .marks = ARENA_NEW(arena, Mark, count),
                     .stack = ARENA_NEW(arena, const NnetNode *, count),
                     .arena = arena,
                     .error = error};
    REQUIRE_MEMORY(table->timings && table->groups && search.marks && search.stack, error);
    TRY(visit(&search, output));
    Timing *timing = timing_of(table, output);
    REQUIRE(timing->left != NO_CONTEXT, error, "the output needs no frame of the input");
    table->left_context = max_i64(timing->left, 0);
    table->right_context = max_i64(timing->right, 0);
    if (timing->latency > table->right_context)
        return UNSUPPORTED(error, "an IfDefined that reads past the network's right context is not "
                                  "supported: a stream cannot tell where it will end");
    table->has_context = true;
    for (int i = 0; i < table->group_count; i++)
        TRY(time_group(table, &table->groups[i], error));
    timing->latency = table->right_context;
    return OVR_OK;
}
