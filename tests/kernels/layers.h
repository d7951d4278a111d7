// Seeded random graphs that between them reach every CPU kernel, with awkward sizes and layouts.
//
// A file tests/kernels/*layers.c defines `const LayerKind NAME[]`, ended by {0}. The build finds
// it.
#pragma once

#include "tests/kernels/script.h"

typedef struct LayerKind {
    const char *name;
    void (*write)(Script *script);
    const char *kernels[4]; // that some of its graphs must use
} LayerKind;

// Every kind in turn, then NULL.
const LayerKind *layer_kind_at(int index);
