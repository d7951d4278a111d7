// Runs a GNA network through Intel's libGNA, which is loaded at run time if it is installed.
#pragma once

#include "devices/gna/network.h"

typedef enum GnaLibraryMode {
    GNA_LIBRARY_HARDWARE,
    GNA_LIBRARY_EXACT, // the software device's plain kernels, which define the arithmetic
    // Its vector kernels, for comparing speed.
    GNA_LIBRARY_SSE4,
    GNA_LIBRARY_AVX,
    GNA_LIBRARY_AVX2,
} GnaLibraryMode;

typedef struct GnaLibraryModel GnaLibraryModel;

// Checks the network and copies it into the library. Fails with OVR_UNSUPPORTED if, and only if,
// the library is not installed or has no device that can run it in this mode.
Status gna_library_load(const GnaNetwork *network, GnaLibraryMode mode, GnaLibraryModel **model,
                        Error *error);
void gna_library_free(GnaLibraryModel *model);

// Runs the network on one request's working region. Threads may share a model, and take turns.
// The library tells only whether anything saturated, not where.
Status gna_library_run(GnaLibraryModel *model, void *working, bool *saturated, Error *error);
