// Doing a graph's float shape arithmetic again with rounding, to compare with what inference found
// in f32.
#pragma once

#include "ops/op.h"

typedef enum {
    AS_DECLARED,
    ALL_F16,
    F16_CONSTANTS, // as careless compression would leave it: stored in f16, computed as declared
    ARITHMETIC_COUNT
} Arithmetic;

// How rounding changes the shape of one layer's output.
typedef struct ShapeFault {
    bool found;
    const Shape *input_shapes; // of the model
    Shape right, wrong;
    bool impossible; // with rounding, the op has no valid shape at all
    // The op whose rounding tips the shape, and the number that it changes most.
    const Node *culprit;
    double exact, rounded;
} ShapeFault;

// A node that handles floats, or values made from floats, on the way to a shape, or takes them as
// its shape.
typedef struct ShapeStep {
    const Node *node;
    struct ShapeStep **sources; // for each input, the step that makes it, or NULL
    bool computes;              // its outputs are on a shape path
    bool takes_shape;
    bool checked; // its shape inputs were known for some input shapes
    bool feeds_a_fault;
    ShapeFault faults[ARITHMETIC_COUNT];
    // From the latest replay.
    Tensor *outputs; // NULL where the graph's own stand
    ShapeFault latest;
} ShapeStep;

typedef struct ShapeReplay {
    ShapeStep **steps; // in execution order, bodies included
    int count;
    int shape_count;      // how many of them take a shape
    bool declares_narrow; // some float on the way is narrower than f32
} ShapeReplay;

// For a graph whose shape paths are marked.
Status shape_replay_prepare(const Graph *graph, Arena *arena, ShapeReplay *replay, Error *error);
// For a graph that has just been inferred with `input_shapes`. Notes the faults of layers that had
// none yet, which point to `input_shapes`, and returns their number in `found`.
Status shape_replay_find_faults(ShapeReplay *replay, Arithmetic arithmetic,
                                const Shape *input_shapes, Arena *scratch, int *found,
                                Error *error);
// Sets `feeds_a_fault` on the steps that faulty shapes are made from.
void shape_replay_trace_faults(ShapeReplay *replay);
