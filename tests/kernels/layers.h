// Seeded random graphs that between them reach every CPU kernel, with awkward sizes and layouts.
#pragma once

#include "tests/kernels/script.h"

typedef struct LayerKind {
    const char *name;
    void (*write)(Script *script);
    const char *kernels[4]; // that some of its graphs must use
} LayerKind;

// Ended by {0}.
extern const LayerKind LAYER_KINDS[];
