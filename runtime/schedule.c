// Cuts a graph into as few stages as its data-dependent shapes allow.
//
// Each node gets the lowest level that its inputs permit. An even level is one segment; an odd
// level holds the nodes that the runtime runs itself between two segments.
#include "ops/builder.h"
#include "runtime/program.h"

enum { SOURCE_LEVEL = 1 };

typedef struct {
    int level;
    bool is_derived; // from constants and shapes alone
} NodeFacts;

typedef struct {
    Program *program;
    NodeFacts *facts; // by node id
    int *input_index; // by value id: where the segment being filled lists it
    int *listed_in;   // by value id: the level of that segment
    Arena scratch;
    Error *error;
} Scheduler;

static bool is_source(const Node *node) {
    return !node->op->infer;
}

static bool runs_on_host(const Node *node) {
    return node->op->flags & (OP_CONTROL | OP_DATA_DEPENDENT);
}

static bool is_shape_input(const Node *node, int input) {
    return input < 32 && (node->op->shape_inputs & INPUT(input));
}

static NodeFacts *facts_of(const Scheduler *scheduler, const Value *value) {
    return &scheduler->facts[value->producer->id];
}

static NodeFacts work_out_facts(const Scheduler *scheduler, const Node *node) {
    if (is_source(node))
        return (NodeFacts){SOURCE_LEVEL, node_is(node, "Constant")};
    NodeFacts facts = {SOURCE_LEVEL, true};
    for (int i = 0; i < node->input_count; i++) {
        const NodeFacts *input = facts_of(scheduler, node->inputs[i]);
        // A shape that comes from data is known only when the segment that computes it has run.
        const bool must_wait =
            is_shape_input(node, i) && !input->is_derived && input->level % 2 == 0;
        facts.level = (int)max_i64(facts.level, input->level + must_wait);
        facts.is_derived &= input->is_derived;
    }
    facts.level += facts.level % 2 != runs_on_host(node);
    facts.is_derived |= (node->op->flags & OP_READS_SHAPE) != 0;
    facts.is_derived &= !runs_on_host(node) && !(node->op->flags & (OP_VOLATILE | OP_SINK));
    return facts;
}

static bool needs_elements(const Program *program, const Node *node, int input) {
    if (runs_on_host(node) || (node->op->flags & OP_READS_SHAPE))
        return false;
    return is_shape_input(node, input) || program->decides_shape[node->id];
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

static bool leaves_level(const Scheduler *scheduler, const Value *value) {
    for (const Use *use = value->uses; use; use = use->next)
        if (scheduler->facts[use->node->id].level != facts_of(scheduler, value)->level)
            return true;
    return value->producer->op->flags & OP_SINK;
}

static Status list_ports(Scheduler *scheduler, Segment *segment, const Node *node) {
    const int level = scheduler->facts[node->id].level;
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node->inputs[i];
        if (facts_of(scheduler, value)->level == level || value_is_constant(value))
            continue;
        if (scheduler->listed_in[value->id] != level) {
            scheduler->listed_in[value->id] = level;
            scheduler->input_index[value->id] = segment->input_count;
            TRY(add_port(scheduler, &segment->inputs, &segment->input_count, value));
        }
        segment->inputs[scheduler->input_index[value->id]].is_key |=
            needs_elements(scheduler->program, node, i);
    }
    for (int i = 0; i < node->output_count; i++)
        if (leaves_level(scheduler, &node->outputs[i]))
            TRY(add_port(scheduler, &segment->outputs, &segment->output_count, &node->outputs[i]));
    return OVR_OK;
}

static Status add_segment(Scheduler *scheduler, const Node **nodes, int count) {
    Program *program = scheduler->program;
    Segment *segment = ARENA_NEW(program->graph->arena, Segment, 1);
    REQUIRE_MEMORY(segment, scheduler->error);
    *segment = (Segment){.nodes = nodes, .node_count = count};
    plan_cache_open(&segment->cache);
    program->stages[program->stage_count++].segment = segment;
    for (int i = 0; i < count; i++)
        TRY(list_ports(scheduler, segment, nodes[i]));
    return OVR_OK;
}

static void add_host_stage(Program *program, const Node *node) {
    program->stages[program->stage_count++].node = node;
    for (int i = 0; i < node->input_count; i++)
        slot_of(program, node->inputs[i]);
    for (int i = 0; i < node->output_count; i++) // consecutive, as none has a slot yet
        slot_of(program, &node->outputs[i]);
}

// A counting sort by level, which keeps the graph's order within each. ends[level] is left at the
// end of that level's nodes.
static void sort_by_level(const Scheduler *scheduler, int levels, int *ends, const Node **sorted) {
    const Graph *graph = scheduler->program->graph;
    for (const Node *node = graph->first; node; node = node->next)
        ends[scheduler->facts[node->id].level + 1] += !is_source(node);
    for (int level = 1; level < levels; level++)
        ends[level] += ends[level - 1];
    for (const Node *node = graph->first; node; node = node->next)
        if (!is_source(node))
            sorted[ends[scheduler->facts[node->id].level]++] = node;
}

static Status make_stages(Scheduler *scheduler, int levels, int host_count) {
    Program *program = scheduler->program;
    Arena *arena = program->graph->arena;
    const Node **sorted = ARENA_NEW(arena, const Node *, program->graph->node_ids);
    int *ends = ARENA_NEW(&scheduler->scratch, int, levels + 1);
    program->stages = ARENA_NEW(arena, Stage, levels / 2 + host_count);
    REQUIRE_MEMORY(sorted && ends && program->stages, scheduler->error);
    sort_by_level(scheduler, levels, ends, sorted);
    for (int level = SOURCE_LEVEL; level < levels; level++) {
        const int begin = ends[level - 1];
        if (level % 2 == 0 && ends[level] > begin)
            TRY(add_segment(scheduler, sorted + begin, ends[level] - begin));
        for (int i = begin; level % 2 != 0 && i < ends[level]; i++)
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
    REQUIRE_MEMORY(scheduler->facts && scheduler->input_index && scheduler->listed_in &&
                       program->slots && program->decides_shape,
                   scheduler->error);
    int levels = SOURCE_LEVEL + 1;
    int host_count = 0;
    for (const Node *node = graph->first; node; node = node->next) {
        scheduler->facts[node->id] = work_out_facts(scheduler, node);
        levels = (int)max_i64(levels, scheduler->facts[node->id].level + 1);
        host_count += runs_on_host(node);
    }
    mark_shape_deciders(scheduler);
    program->slot_count = 1;
    for (int i = 0; i < graph->parameter_count; i++)
        slot_of(program, &graph->parameters[i]->outputs[0]);
    return make_stages(scheduler, levels, host_count);
}

Status program_schedule(Program *program, Error *error) {
    Scheduler scheduler = {.program = program, .error = error};
    const Status status = schedule(&scheduler);
    arena_free(&scheduler.scratch);
    return status;
}
