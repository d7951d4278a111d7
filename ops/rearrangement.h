// Ops whose outputs are strided readings of input 0, so that a device can make them views.
#pragma once

#include "ops/support.h"

enum { NO_AXIS = -1 };

// Walking `shape` in row-major order gives the output's elements in row-major order. It is the
// output's own shape, unless the op interleaves axes (Tile, ShuffleChannels, DepthToSpace and
// SpaceToDepth): then several axes of the walk make up one of the output, and none has extent 1.
typedef struct Rearrangement {
    Shape shape;
    // One step along axis i of the walk is step[i] steps along axis[i] of the input. Several may
    // share an input axis. With NO_AXIS, the walk stays where it is.
    int axis[MAX_RANK];
    int64_t step[MAX_RANK];
    int64_t start[MAX_RANK]; // the input index of the first element
    int cut_axis;            // along which the outputs follow each other, if there are several
} Rearrangement;

bool op_is_rearrangement(const Op *op);
// The walk of output 0, for a call that has passed inference with static shapes. Reads the shapes
// of its tensors, and the values of its shape inputs only.
Status op_rearrangement(const OpCall *call, Rearrangement *walk);
// Moves on to the walk of the next output, which has this shape.
void rearrangement_next(Rearrangement *walk, const Shape *output);
// The strides over walk->shape that perform the walk, on an input that is laid out as `input`.
Strides rearrangement_strides(const Rearrangement *walk, const Strides *input);

// To define such an op, make one of these its `variant` and op_evaluate_rearrangement its
// `evaluate`. `describe` starts from a zeroed walk.
typedef struct Rearranger {
    Status (*describe)(const OpCall *call, Rearrangement *walk);
} Rearranger;

Status op_evaluate_rearrangement(OpCall *call);
// `infer`, where `describe` makes the checks, copes with unknowns and walks the output's own shape.
Status op_infer_rearrangement(OpCall *call);

// The walk that reads a tensor of this shape as it is.
Rearrangement rearrangement_identity(const Shape *shape);
// Appends an axis to the walk.
Status rearrangement_add(Rearrangement *walk, int64_t extent, int axis, int64_t step, Error *error);
// The same, but leaves out an extent of 1, so that interleaving needs as few axes as it can.
Status rearrangement_add_factor(Rearrangement *walk, int64_t extent, int axis, int64_t step,
                                Error *error);
