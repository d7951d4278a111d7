// Looking for input shapes at which rounding changes a computed shape.
#pragma once

#include "tools/ovcheck/shapes/replay.h"

typedef struct ShapeSearch {
    ShapeReplay replay;
    const Shape *input_shapes; // DYNAMIC where sizes were tried
    bool is_dynamic;
    int64_t largest_size; // that was tried
    int faults[ARITHMETIC_COUNT];
} ShapeSearch;

// Tries rising sizes for the dynamic dimensions of `input_shapes`, up to `most`, or up to a size
// that suits the graph if that is 0. Afterwards the graph's inferred shapes and values are void.
Status search_shapes(Graph *graph, const Shape *input_shapes, int most, Arena *arena,
                     ShapeSearch *search, Error *error);
