// The constant weights of one or several matrix products with the same input, packed side by side
// as one matrix, and as narrow as the file stores them.
#pragma once

#include "devices/cpu/weights/prepacked.h"
#include "ops/compressed.h"

enum { MOST_STACKED = 4 };

typedef struct Layer {
    const Node *node;
    Compressed weights; // only the codes count, unless the coding has scales
    bool is_transposed; // stored as [columns, depth]
    int64_t depth, columns;
    bool is_in_strips; // else it is left to the GEMM's own panels
    Strips format;     // without data
} Layer;

// Whether the node is a product with a constant matrix. This does not depend on the plan.
bool layer_of(const Cpu *cpu, const Node *node, Layer *layer);
bool layers_can_stack(const Layer *a, const Layer *b);

typedef struct Stack {
    Layer layers[MOST_STACKED];
    int count;
    bool is_gated; // there are two layers, and each has half of every panel
} Stack;

// Where a layer starts, if the stack is not gated.
int64_t stack_start(const Kernels *kernels, const Stack *stack, int layer);
// With all padding.
int64_t stack_columns(const Kernels *kernels, const Stack *stack);

// The columns of a layer that one vector of the stack holds. The rest of it is padding.
typedef struct StackedVector {
    int layer, count;
    int64_t column;
} StackedVector;

StackedVector stack_vector(const Kernels *kernels, const Stack *stack, int64_t column);

// Packs it unless that has been done, and lets go of the file's pages. NULL on failure.
Prepacked *stack_pack(Planner *planner, const Stack *stack);
// Prepacked's `pair_scales`, for a stack in strips. NULL on failure.
const float *stack_pair_scales(Planner *planner, const Stack *stack, const Strips *strips);
