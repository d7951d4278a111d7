// The ways to multiply rows by a matrix. Each form packs the matrix in its own way, and may copy
// the rows. A step holds a Factor, and its tasks make passes of rows through it.
#pragma once

#include "devices/cpu/product/product.h"
#include "devices/cpu/product/tiling.h"
#include "kernels/crossed.h"

typedef struct Form Form;

// The right-hand side of a product.
typedef struct Factor {
    const Form *form;
    const Kernels *kernels;
    const int32_t *a_columns;
    int64_t depth, columns;
    int64_t run; // as product_run gives it
    StepWeights weights;
    int64_t depth_blocks;
    int panel_width; // passes take the columns in multiples of this
    int panel_cost;  // of a pass over a panel, beyond its products, in the time of as many rows
    const Prepacked *decoded; // if the weights are in strips
    bool widens_first;        // each panel, into the pass's room
    union {
        struct {
            const float *scales; // by column
            const int32_t *columns;
        } paired;
        struct {
            const CrossedKernels *kernels;
            const Balance *balance;
            const float *panels; // if they are kept scaled
        } crossed;
    };
} Factor;

// One block of rows on its way through some of a factor's columns.
typedef struct Pass {
    const Factor *factor;
    const StepContext *context;
    int64_t matrix;
    GemmBlock block; // its rows in A and C, and any memory to fetch along with the last panel
    Fetching fetching;
    float *room;   // of factor_room's size
    bool has_rows; // the form has copied them there
} Pass;

// C and the epilogue start at the first of them.
typedef struct Columns {
    int64_t begin, end;
    float *c;
    const Epilogue *epilogue;
} Columns;

// What a form's cost depends on.
typedef struct ProductFacts {
    int64_t rows, depth, columns, run;
    int64_t vectors;  // that the columns fill
    bool is_one;      // matrix, and not a batch
    bool is_constant; // and one, and held in plain numbers
    const Prepacked *prepacked;
} ProductFacts;

struct Form {
    const char *name; // for the profile; NULL for the plain one
    // In cycles for each row, where a vector of products takes half a cycle; or INFINITY.
    double (*cost)(const Cpu *cpu, const ProductFacts *facts);
    // Completes a factor that has its sizes and a_columns, or declines. But for the plain form, the
    // depth is in the order of product_depth_by_runs.
    bool (*make)(Planner *planner, const Product *product, Factor *factor);
    int64_t (*room)(const Factor *factor, int64_t rows); // in floats; NULL for none
    void (*multiply)(Pass *pass, const Columns *columns);
    bool copies_rows;
};

extern const Form plain_form, narrow_form, folded_form, crossed_form, paired_form;

// Of so many columns, as they are stored.
static inline int64_t factor_bytes(const Factor *factor, int64_t columns) {
    const int64_t padded = panel_row_size(factor->kernels, columns);
    const Panel stored = {NULL, factor->weights.is_half};
    return factor->decoded ? padded * factor->decoded->strips.column_bytes
                           : (int64_t)panel_bytes(stored, padded * factor->weights.depth);
}

// The pass's block for `count` columns from `column` on. It still lacks its B.
static inline GemmBlock block_for(const Pass *pass, const Columns *columns, int64_t column,
                                  int64_t count, Epilogue *epilogue) {
    const int64_t skipped = column - columns->begin;
    GemmBlock block = pass->block;
    *epilogue = epilogue_at(columns->epilogue, skipped);
    if (epilogue->residual)
        epilogue->residual += skipped;
    block.depth = pass->factor->depth;
    block.a_columns = pass->factor->a_columns;
    block.columns = (int)min_i64(count, columns->end - column);
    block.c = columns->c + skipped;
    block.epilogue = epilogue;
    return block;
}

// Has the block fetch what follows its B, unless it is the last and the pass names something else.
static inline void fetch_next(const Pass *pass, size_t b_bytes, bool is_last, GemmBlock *block) {
    if (!is_last || !pass->block.upcoming)
        fetch_after(pass->fetching, b_bytes, block);
}

// Whether compressed weights should get their `pair_scales`, and so the paired form.
bool strips_suit_pairs(const Cpu *cpu, int64_t depth, int64_t columns);

// The plain form's own, for the paired one. With scales, A and B are in pairs.
void plan_panels(const Cpu *cpu, const Product *product, Factor *factor);
int64_t panel_room(const Factor *factor, int64_t rows);
void multiply_panels(const Pass *pass, const Columns *columns, const float *row_scales);
