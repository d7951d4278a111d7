// Cuts a graph into as few stages as its data-dependent shapes allow.
//
// Each node gets the lowest level that its inputs permit. An even level is one segment; an odd
// level holds the nodes that the runtime runs itself between two segments. Nodes that only give
// variables their first values form a second segment in their level, which later runs pass over.
#include "ops/builder.h"
#include "ops/cache.h"
#include "ops/shape_paths.h"
#include "runtime/program.h"
#include "transforms/support.h"

#include <string.h>

enum { SOURCE_LEVEL = 1 };

typedef struct {
    int level;
    int part;        // twice the level, and one more for its second segment
    bool is_derived; // from constants and shapes alone
} NodeFacts;

typedef struct {
    Program *program;
    NodeFacts *facts; // by node id
    int *input_index; // by value id: where the segment being filled lists it
    int *listed_in;   // by value id: the part that is that segment
    int cache_level;  // the highest of a ReadCache, or 0
    Arena scratch;
    Error *error;
} Scheduler;

static bool is_source(const Node *node) {
    return !node->op->infer;
}

static bool runs_on_host(const Node *node) {
    return node->op->flags & (OP_CONTROL | OP_DATA_DEPENDENT);
}

static NodeFacts *facts_of(const Scheduler *scheduler, const Value *value) {
    return &scheduler->facts[value->producer->id];
}

// How many levels must lie between an input's producer and the node, beyond what their kinds need.
static int wait_for(const Scheduler *scheduler, const Node *node, int input) {
    const Value *value = node->inputs[input];
    const NodeFacts *facts = facts_of(scheduler, value);
    // The segment just after a cache is read asks for its length, and so is planned for each token.
    if (value->index == READ_CACHE_HANDLE && node_is(value->producer, "ReadCache"))
        return 2;
    // A shape that comes from data is known only when the segment that computes it has run.
    return node_takes_shape_at(node, input) && !facts->is_derived && facts->level % 2 == 0;
}

static NodeFacts work_out_facts(const Scheduler *scheduler, const Node *node) {
    if (is_source(node))
        return (NodeFacts){.level = SOURCE_LEVEL, .is_derived = node_is(node, "Constant")};
    NodeFacts facts = {.level = SOURCE_LEVEL, .is_derived = true};
    for (int i = 0; i < node->input_count; i++) {
        const NodeFacts *input = facts_of(scheduler, node->inputs[i]);
        facts.level = (int)max_i64(facts.level, input->level + wait_for(scheduler, node, i));
        facts.is_derived &= input->is_derived;
    }
    facts.level += facts.level % 2 != runs_on_host(node);
    facts.is_derived |= (node->op->flags & OP_READS_SHAPE) != 0;
    facts.is_derived &= !runs_on_host(node) && !(node->op->flags & (OP_VOLATILE | OP_SINK));
    return facts;
}

// With a cache, nodes wait until they are needed. Only the arithmetic on its length then stays in
// the segment that is planned for each token.
static void postpone(const Scheduler *scheduler, const Node *node) {
    NodeFacts *facts = &scheduler->facts[node->id];
    int64_t latest = INT32_MAX;
    for (int i = 0; i < node->output_count; i++)
        for (const Use *use = node->outputs[i].uses; use; use = use->next)
            latest = min_i64(latest, scheduler->facts[use->node->id].level -
                                         wait_for(scheduler, use->node, use->input));
    if (facts->level % 2 != 0 || latest == INT32_MAX)
        return;
    if (facts->is_derived)
        latest = min_i64(latest, scheduler->cache_level + 1);
    facts->level = (int)max_i64(facts->level, latest - latest % 2);
}

static bool gives_back_what_was_read(const Node *node) {
    const Node *reader = node_is(node, "Assign") ? node->inputs[0]->producer : NULL;
    return reader && node_is(reader, "ReadValue") &&
           strcmp(node_variable_id(node), node_variable_id(reader)) == 0;
}

static bool only_initialises(const Program *program, const Node *node) {
    bool initialises = gives_back_what_was_read(node);
    if (!initialises && (node->op->flags & OP_SINK))
        return false;
    for (int i = 0; i < node->output_count; i++) {
        for (const Use *use = node->outputs[i].uses; use; use = use->next) {
            initialises = program->only_initialises[use->node->id] ||
                          (use->input == 0 && node_is_any(use->node, "ReadValue ReadCache"));
            if (!initialises)
                return false;
        }
    }
    return initialises;
}

static void settle_parts(const Scheduler *scheduler) {
    Program *program = scheduler->program;
    for (const Node *node = program->graph->last; node; node = node->previous) {
        NodeFacts *facts = &scheduler->facts[node->id];
        if (scheduler->cache_level)
            postpone(scheduler, node);
        const bool is_second = program->only_initialises[node->id] =
            only_initialises(program, node);
        facts->part = 2 * facts->level + (is_second && facts->level % 2 == 0);
    }
}

static bool needs_elements(const Program *program, const Node *node, int input) {
    if (runs_on_host(node) || (node->op->flags & OP_READS_SHAPE))
        return false;
    return node_takes_shape_at(node, input) || program->decides_shape[node->id];
}

static void mark_shape_deciders(const Scheduler *scheduler) {
    Program *program = scheduler->program;
    for (const Node *node = program->graph->last; node; node = node->previous)
        for (int i = 0; i < node->input_count; i++)
            if (needs_elements(program, node, i) &&
                facts_of(scheduler, node->inputs[i])->is_derived)
                program->decides_shape[node->inputs[i]->producer->id] = true;
}

static int slot_of(Program *program, const Value *value) {
    if (!program->slots[value->id])
        program->slots[value->id] = program->slot_count++;
    return program->slots[value->id];
}

static Status add_port(Scheduler *scheduler, SegmentPort **ports, int *count, const Value *value) {
    *ports = arena_grow(scheduler->program->graph->arena, *ports, *count, sizeof **ports);
    REQUIRE_MEMORY(*ports, scheduler->error);
    (*ports)[(*count)++] = (SegmentPort){value, slot_of(scheduler->program, value), false};
    return OVR_OK;
}

static bool leaves_part(const Scheduler *scheduler, const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (scheduler->facts[use->node->id].part != facts_of(scheduler, value)->part)
            return true;
    return value->producer->op->flags & OP_SINK;
}

static Status list_ports(Scheduler *scheduler, Segment *segment, const Node *node) {
    const int part = scheduler->facts[node->id].part;
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node->inputs[i];
        if (facts_of(scheduler, value)->part == part || value_is_constant(value))
            continue;
        if (scheduler->listed_in[value->id] != part) {
            scheduler->listed_in[value->id] = part;
            scheduler->input_index[value->id] = segment->input_count;
            TRY(add_port(scheduler, &segment->inputs, &segment->input_count, value));
        }
        segment->inputs[scheduler->input_index[value->id]].is_key |=
            needs_elements(scheduler->program, node, i);
    }
    for (int i = 0; i < node->output_count; i++)
        if (leaves_part(scheduler, &node->outputs[i]))
            TRY(add_port(scheduler, &segment->outputs, &segment->output_count, &node->outputs[i]));
    return OVR_OK;
}

static Status add_segment(Scheduler *scheduler, const Node **nodes, int count) {
    Program *program = scheduler->program;
    Segment *segment = ARENA_NEW(program->graph->arena, Segment, 1);
    REQUIRE_MEMORY(segment, scheduler->error);
    *segment = (Segment){.nodes = nodes, .node_count = count};
    plan_cache_open(&segment->cache);
    program->stages[program->stage_count++] =
        (Stage){.segment = segment, .only_initialises = program->only_initialises[nodes[0]->id]};
    for (int i = 0; i < count; i++)
        TRY(list_ports(scheduler, segment, nodes[i]));
    return OVR_OK;
}

static void add_host_stage(Program *program, const Node *node) {
    program->stages[program->stage_count++] =
        (Stage){.node = node, .only_initialises = program->only_initialises[node->id]};
    for (int i = 0; i < node->input_count; i++)
        slot_of(program, node->inputs[i]);
    for (int i = 0; i < node->output_count; i++) // consecutive, as none has a slot yet
        slot_of(program, &node->outputs[i]);
}

// A counting sort by part, which keeps the graph's order within each. ends[part] is left at the
// end of that part's nodes.
static void sort_by_part(const Scheduler *scheduler, int parts, int *ends, const Node **sorted) {
    const Graph *graph = scheduler->program->graph;
    for (const Node *node = graph->first; node; node = node->next)
        ends[scheduler->facts[node->id].part + 1] += !is_source(node);
    for (int part = 1; part < parts; part++)
        ends[part] += ends[part - 1];
    for (const Node *node = graph->first; node; node = node->next)
        if (!is_source(node))
            sorted[ends[scheduler->facts[node->id].part]++] = node;
}

static Status make_stages(Scheduler *scheduler, int parts, int host_count) {
    Program *program = scheduler->program;
    Arena *arena = program->graph->arena;
    const Node **sorted = ARENA_NEW(arena, const Node *, program->graph->node_ids);
    int *ends = ARENA_NEW(&scheduler->scratch, int, parts + 1);
    program->stages = ARENA_NEW(arena, Stage, parts / 2 + host_count);
    REQUIRE_MEMORY(sorted && ends && program->stages, scheduler->error);
    sort_by_part(scheduler, parts, ends, sorted);
    for (int part = 2 * SOURCE_LEVEL; part < parts; part++) {
        const int begin = ends[part - 1];
        if (part / 2 % 2 == 0 && ends[part] > begin)
            TRY(add_segment(scheduler, sorted + begin, ends[part] - begin));
        for (int i = begin; part / 2 % 2 != 0 && i < ends[part]; i++)
            add_host_stage(program, sorted[i]);
    }
    return OVR_OK;
}

static Status schedule(Scheduler *scheduler) {
    Program *program = scheduler->program;
    const Graph *graph = program->graph;
    scheduler->facts = ARENA_NEW(&scheduler->scratch, NodeFacts, graph->node_ids);
    scheduler->input_index = ARENA_NEW(&scheduler->scratch, int, graph->value_ids);
    scheduler->listed_in = ARENA_NEW(&scheduler->scratch, int, graph->value_ids);
    program->slots = ARENA_NEW(graph->arena, int, graph->value_ids);
    program->decides_shape = ARENA_NEW(graph->arena, bool, graph->node_ids);
    program->only_initialises = ARENA_NEW(graph->arena, bool, graph->node_ids);
    REQUIRE_MEMORY(scheduler->facts && scheduler->input_index && scheduler->listed_in &&
                       program->slots && program->decides_shape && program->only_initialises,
                   scheduler->error);
    int levels = SOURCE_LEVEL + 1;
    int host_count = 0;
    for (const Node *node = graph->first; node; node = node->next) {
        scheduler->facts[node->id] = work_out_facts(scheduler, node);
        levels = (int)max_i64(levels, scheduler->facts[node->id].level + 1);
        host_count += runs_on_host(node);
        if (node_is(node, "ReadCache"))
            scheduler->cache_level =
                (int)max_i64(scheduler->cache_level, scheduler->facts[node->id].level);
    }
    settle_parts(scheduler);
    mark_shape_deciders(scheduler);
    program->slot_count = 1;
    for (int i = 0; i < graph->parameter_count; i++)
        slot_of(program, &graph->parameters[i]->outputs[0]);
    return make_stages(scheduler, 2 * levels, host_count);
}

Status program_schedule(Program *program, Error *error) {
    Scheduler scheduler = {.program = program, .error = error};
    const Status status = schedule(&scheduler);
    arena_free(&scheduler.scratch);
    return status;
}
