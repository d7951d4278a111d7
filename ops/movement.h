// The geometry of Concat, Gather, Roll and Pad, which move elements without changing them.
//
// The functions that take a call expect one that has passed inference with static shapes and the
// values of its shape inputs.
#pragma once

#include "ops/support.h"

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
