// The step that product.c plans.
#pragma once

#include "devices/cpu/int8/product.h"
#include "devices/cpu/int8/weights.h"
#include "devices/cpu/product/tiling.h"

typedef struct ProductArgs {
    const Cpu *cpu;
    CodeKernel *kernel;
    Ref a, output, residual;
    ItemType output_type, residual_type;
    const int32_t *a_columns;
    int64_t depth;
    int taps; // entries of a_columns for each k
    const CodePanel *panels;
    int64_t columns, panel_width;
    bool keeps_channels; // each column reads its own channel of A
    bool is_narrow;
    bool may_join_rows; // for the stages, where they lie end to end
    Stages stages;
    int kernel_stages; // 1 if the kernel applies the first itself
    Loops batch, rows;
    Tiling tiling;
} ProductArgs;

StepFunction run_code_product;

// Fills in the tiling, once the rest is known. True if the step may join the one before.
bool cut_code_product(const Planner *planner, const Product *product, int64_t b_bytes,
                      ProductArgs *args);
