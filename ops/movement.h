// The geometry of the ops that move elements without changing them.
//
// The functions that take a call expect one that has passed inference with static shapes and the
// values of its shape inputs.
#pragma once

#include "ops/support.h"

// ---- Rearrangements: ops whose outputs are strided readings of input 0 ----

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
} Rearrangement;

bool op_is_rearrangement(const Op *op);
// Reads the shapes of the call's tensors, and the values of its shape inputs only.
Status op_rearrangement(const OpCall *call, int output, Rearrangement *walk);
// The strides over walk->shape that perform the walk, on an input that is laid out as `input`.
Strides rearrangement_strides(const Rearrangement *walk, const Strides *input);

// To define such an op, make one of these its `variant` and op_evaluate_rearrangement its
// `evaluate`. `describe` starts from a zeroed walk.
typedef struct Rearranger {
    Status (*describe)(const OpCall *call, int output, Rearrangement *walk);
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

// ---- Concat ----

typedef struct ConcatAttrs {
    int64_t axis; // may be negative
} ConcatAttrs;

// ---- Gather ----

typedef struct GatherAttrs {
    int64_t batch_dims; // may be negative
    bool wraps_negative;
} GatherAttrs;

// The data is [batch, outer, extent, inner], the indices are [batch, picks], and the output is
// [batch, outer, picks, inner].
typedef struct GatherGeometry {
    int axis, batch_dims;
    int64_t batch, outer, extent, inner, picks;
} GatherGeometry;

Status gather_geometry(const OpCall *call, GatherGeometry *geometry);

// The position that an index picks, or -1 where the output is zero.
static inline int64_t gather_position(const GatherAttrs *attrs, int64_t index, int64_t extent) {
    if (index < 0 && attrs->wraps_negative)
        index += extent;
    return index >= 0 && index < extent ? index : -1;
}

// Where in the data each of `count` runs of the output begins, from run `first` on, for
// tensor_pick.
void gather_starts(const GatherGeometry *geometry, const GatherAttrs *attrs, const Tensor *indices,
                   int64_t first, int64_t count, int64_t *starts);
// The attributes that hold for this node.
GatherAttrs gather_attrs(const Node *node);

// ---- Roll ----

// For each axis, from 0 to its extent. Needs the values of inputs 1 and 2, and data that is not
// empty.
Status roll_shifts(const OpCall *call, int64_t *shifts);

// ---- Pad ----

typedef enum PadMode { PAD_CONSTANT, PAD_EDGE, PAD_REFLECT, PAD_SYMMETRIC } PadMode;

typedef struct PadAttrs {
    PadMode mode;
} PadAttrs;

typedef struct PadAmounts {
    int64_t begin[MAX_RANK], end[MAX_RANK]; // negative amounts crop
} PadAmounts;

// Needs only the values of inputs 1 and 2.
Status pad_amounts(const OpCall *call, PadAmounts *amounts);
// The one-element input that PAD_CONSTANT fills with, or NULL for zero.
const Tensor *pad_value(const OpCall *call);
// The input coordinate behind an output coordinate, or -1 where the pad value goes.
int64_t pad_source(PadMode mode, int64_t coordinate, int64_t begin, int64_t extent);
