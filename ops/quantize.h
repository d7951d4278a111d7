// The attributes and inputs of FakeQuantize.
#pragma once

#include "ops/elementwise.h"

enum { FQ_DATA, FQ_INPUT_LOW, FQ_INPUT_HIGH, FQ_OUTPUT_LOW, FQ_OUTPUT_HIGH };

typedef struct FakeQuantizeAttrs {
    ElementwiseAttrs elementwise; // lines the four limits up with the data
    int64_t levels;               // at least 2
} FakeQuantizeAttrs;
