// How the executor computes each kind of primitive.
#pragma once

#include "devices/gna/matrix.h"

// A prepared primitive.
typedef struct GnaStage {
    const GnaPrimitive *primitive;
    const IntegerKernels *kernels;
    const char *constants;
    int chunk_length;
    GnaMatrix matrix;
    const Pieces *activation; // or NULL
    size_t scratch_bytes;
} GnaStage;

// `panels` is as for gna_matrix_pack.
Status gna_stage_prepare(GnaStage *stage, const GnaNetwork *network, const GnaPrimitive *primitive,
                         const IntegerKernels *kernels, void *panels, Arena *arena, Error *error);
// Returns the saturations.
int64_t gna_stage_run(const GnaStage *stage, void *working, void *scratch);
