// A compiled graph: a list of stages, shared between requests.
//
// A segment is a stage of nodes whose shapes all follow from its inputs, so that it can be planned
// as a whole. Any other stage is one node that the runtime runs itself: a loop, a branch, a
// ReadValue, or an op whose output shape depends on data. Values pass between stages in slots.
#pragma once

#include "devices/device.h"
#include "runtime/plan_cache.h"

typedef struct SegmentPort {
    const Value *value;
    int slot;
    bool is_key; // an input whose elements, not only its shape, decide the plan
} SegmentPort;

typedef struct Segment {
    const Node **nodes;
    SegmentPort *inputs, *outputs;
    int node_count, input_count, output_count;
    PlanCache cache;
} Segment;

typedef struct Program Program;

typedef struct Stage {
    Segment *segment; // or NULL, for the rest
    const Node *node;
    Program *bodies[2];    // NULL for a branch that cannot be taken
    int variable;          // of a ReadValue or a ReadCache
    bool only_initialises; // it is not needed once every variable has a value
} Stage;

struct Program {
    Graph *graph;
    const Device *device;
    void *device_state;
    const DeviceOptions *options;
    Stage *stages;
    int stage_count;
    int *slots; // by value id; 0 for a value that stays inside one segment
    int slot_count;
    bool *only_initialises;      // by node id, as for a stage
    bool *decides_shape;         // by node id: it must be evaluated while planning
    ovr_assignment *assignments; // of its own layers and its bodies', if its device may leave any
    int assignment_count;
};

// Takes over the graph, and lives in its arena. Call program_close on failure too.
Status program_compile(Graph *graph, const Device *device, const DeviceOptions *options,
                       Program **compiled, Error *error);
// Tells each device that calibration is over. No request may exist.
Status program_finish_calibration(Program *program, Error *error);
void program_close(Program *program);

// Fills in the stages, slots and `decides_shape` of a program that has its final graph.
Status program_schedule(Program *program, Error *error);
