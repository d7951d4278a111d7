// The weights of a product of codes, as the panels that its kernel reads.
//
// Some weights do not fit a byte, and some instruction sets overflow on a pair of large ones. A row
// that has either is split into several that add up to it, and that all meet the same codes. So
// sums are exact, and only such rows cost more.
#pragma once

#include "devices/cpu/weights/packing.h"

typedef enum { WEIGHTS_BY_COLUMN, WEIGHTS_DEPTHWISE, WEIGHTS_NARROW } WeightOrder;

typedef struct WeightShape {
    WeightOrder order;
    Matrices matrices;
    int64_t run;    // the depth is cut into runs this long, and each is padded to whole rows
    int64_t period; // after which the columns start over, within a single panel
} WeightShape;

typedef struct CodePanel {
    const int8_t *rows;
    const int32_t *starts;
    const int32_t *origins; // the k of each row, or NULL if none is split
    int64_t depth, bytes;
} CodePanel;

typedef struct CodeWeights {
    const CodePanel *panels; // of each matrix in turn
    int64_t deepest, bytes;  // of a panel, and of a matrix
} CodeWeights;

// How many weights of a column, and how many columns, a row of a panel has at most.
Extent weight_row_extent(const Int8Kernels *kernels, WeightOrder order);
// The node is the integer product. No panels on failure.
CodeWeights pack_code_weights(Planner *planner, const Node *node, const WeightShape *shape);
