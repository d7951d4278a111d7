#include "runtime/program.h"

#include "ops/builder.h"
#include "ops/call.h"
#include "ops/control.h"
#include "ops/infer.h"
#include "transforms/lift_state.h"
#include "transforms/outline.h"
#include "transforms/passes.h"

static bool is_claimed(const void *context, const Node *node) {
    const Program *program = context;
    return program->device->claims(program->options, node);
}

static Status assign(Program *program, ovr_assignment assignment, Error *error) {
    program->assignments = arena_grow(program->graph->arena, program->assignments,
                                      program->assignment_count, sizeof assignment);
    REQUIRE_MEMORY(program->assignments, error);
    program->assignments[program->assignment_count++] = assignment;
    return OVR_OK;
}

static Status split_off_unclaimed(Program *program, Error *error) {
    const Device *device = program->device;
    if (!device->claims)
        return OVR_OK;
    TRY(fold_constants(program->graph, error)); // so that weights reach the other side as constants
    for (const Node *node = program->graph->first; node; node = node->next) {
        const Device *taker = is_claimed(program, node) ? device : device->fallback;
        if (node_can_be_outlined(node))
            TRY(assign(program, (ovr_assignment){node->name, node->op->name, taker->name}, error));
    }
    return outline_nodes(program->graph, is_claimed, program, error);
}

// Weights that come from outside a body become its own constants, so that they are packed once.
static Status adopt_constants(const Node *node, const Body *body, Error *error) {
    bool adopted = false;
    for (int i = 0; i < body->input_count; i++) {
        const PortMap *map = &body->inputs[i];
        const Value *outer = node->inputs[map->outer];
        if (!value_is_constant(outer) || map->sliced || body_edge_to(body, map->inner) ||
            map->inner == body->iteration_parameter)
            continue;
        const Tensor data = value_tensor(outer);
        Value *constant;
        TRY(graph_add_constant(body->graph, body->graph->first, outer->type, &data, &constant,
                               error));
        value_replace_uses(&body->graph->parameters[map->inner]->outputs[0], constant);
        adopted = true;
    }
    return adopted ? graph_infer(body->graph, error) : OVR_OK;
}

static Status compile_bodies(Program *program, Stage *stage, Error *error) {
    const Node *node = stage->node;
    const Device *device = node_is(node, "Call") ? program->device->fallback : program->device;
    const Tensor condition = node_is(node, "If") ? value_tensor(node->inputs[0]) : (Tensor){0};
    const int only = branch_taken(node, &condition);
    DeviceOptions *options =
        arena_copy(program->graph->arena, program->options, 1, sizeof *options);
    REQUIRE_MEMORY(options, error);
    options->is_body = true;
    for (int i = 0; i < node->body_count; i++) {
        if (only >= 0 && only != i)
            continue;
        TRY(adopt_constants(node, &node->bodies[i], error));
        Graph *body = node->bodies[i].graph;
        body->spare_work = program->graph->spare_work;
        TRY(program_compile(body, device, options, &stage->bodies[i], error));
        program->graph->spare_work = body->spare_work;
        for (int j = 0; j < stage->bodies[i]->assignment_count; j++)
            TRY(assign(program, stage->bodies[i]->assignments[j], error));
    }
    return OVR_OK;
}

Status program_compile(Graph *graph, const Device *device, const DeviceOptions *options,
                       Program **compiled, Error *error) {
    Program *program = *compiled = ARENA_NEW(graph->arena, Program, 1);
    REQUIRE_MEMORY(program, error);
    *program = (Program){.graph = graph, .device = device, .options = options};
    if (!options->is_body)
        TRY(lift_state(graph, error));
    if (device->prepare)
        TRY(device->prepare(graph, options, error));
    TRY(split_off_unclaimed(program, error));
    TRY(device->open(graph, options, &program->device_state, error));
    TRY(program_schedule(program, error));
    for (int i = 0; i < program->stage_count; i++) {
        Stage *stage = &program->stages[i];
        if (stage->node && stage->node->body_count)
            TRY(node_blame(stage->node, compile_bodies(program, stage, error), error));
    }
    return OVR_OK;
}

Status program_finish_calibration(Program *program, Error *error) {
    if (!program || !program->device->finish_calibration)
        return OVR_OK;
    for (int i = 0; i < program->stage_count; i++) {
        Stage *stage = &program->stages[i];
        if (stage->segment)
            plan_cache_clear(&stage->segment->cache);
        for (int body = 0; body < COUNT_OF(stage->bodies); body++)
            TRY(program_finish_calibration(stage->bodies[body], error));
    }
    return program->device->finish_calibration(program->device_state, error);
}

void program_close(Program *program) {
    if (!program)
        return;
    for (int i = 0; i < program->stage_count; i++) {
        Stage *stage = &program->stages[i];
        if (stage->segment)
            plan_cache_close(&stage->segment->cache);
        for (int body = 0; body < COUNT_OF(stage->bodies); body++)
            program_close(stage->bodies[body]);
    }
    if (program->device_state && program->device->close)
        program->device->close(program->device_state);
}
