// Where the scatters put their updates, and how.
#pragma once

#include "ops/op.h"

enum { SCATTER_DATA, SCATTER_INDICES, SCATTER_UPDATES, SCATTER_AXIS };

typedef enum ScatterKind {
    SCATTER_REPLACE,
    SCATTER_SUM,
    SCATTER_PRODUCT,
    SCATTER_MINIMUM,
    SCATTER_MAXIMUM,
    SCATTER_MEAN,
    SCATTER_DIFFERENCE,
} ScatterKind;

typedef struct ScatterAttrs {
    ScatterKind reduction;
    bool ignores_data; // an updated element's first value takes no part in the reduction
} ScatterAttrs;

// `count` consecutive updates of `length` elements each, and the element where each begins.
typedef struct ScatterTargets {
    int64_t *starts;
    int64_t count, length;
} ScatterTargets;

// The list is in scratch memory.
Status scatter_locate(const OpCall *call, ScatterTargets *targets);
