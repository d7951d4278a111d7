// The Rescales and activations that follow a node, applied to a block while it is in the nearest
// cache.
#pragma once

#include "devices/cpu/product/fusion.h"

enum { MOST_STAGES = 4, STAGE_ITEMS = 3 << 10 };

// An activation of floats, if there is one, and then a Rescale.
typedef struct Stage {
    Activation activation;
    const float *slopes; // by column; if not NULL, a PRelu stands in for the activation
    Rescaling rescaling; // it adds the residual if it has a y_scale
    ItemType type;
} Stage;

typedef struct Stages {
    Stage list[MOST_STAGES];
    int count;
} Stages;

// One that changes no float.
Stage idle_stage(void);

ItemType item_type_of(ElementType type);

// At most STAGE_ITEMS of them.
typedef struct StageBlock {
    ItemRows to, from, residual;
    Extent extent;
    int64_t column; // of the factors
    bool repeats;   // that column's factors serve the whole block
} StageBlock;

// A thread's memory for what lies between stages.
typedef struct StageScratch {
    union {
        float floats[STAGE_ITEMS];
        int32_t sums[STAGE_ITEMS];
    };
    uint8_t codes[STAGE_ITEMS];
    int64_t rows[STAGE_ITEMS / 16]; // the caller sets these to a block's rows, end to end
} StageScratch;

static inline int64_t stage_rows(int64_t columns) {
    return STAGE_ITEMS / max_i64(columns, 16);
}

static inline ItemRows scratch_rows(StageScratch *scratch, ItemType type) {
    return (ItemRows){type == ITEM_CODE ? (void *)scratch->codes : scratch->floats, scratch->rows,
                      type};
}

// Rows that lie `step` items apart.
typedef struct ItemLine {
    void *data; // or NULL
    int64_t step;
    ItemType type;
} ItemLine;

static inline ItemLine items_from(ItemLine line, int64_t offset) {
    line.data = line.data ? (char *)line.data + offset * (line.type == ITEM_CODE ? 1 : 4) : NULL;
    return line;
}

static inline ItemLine items_at(const StepContext *context, Ref ref, ItemType type, int64_t offset,
                                int64_t step) {
    return items_from((ItemLine){step_address(context, ref), step, type}, offset);
}

// A StageBlock with any number of evenly spaced rows.
typedef struct StageLine {
    ItemLine to, from, residual;
    Extent extent;
    int64_t column;
    bool repeats;
} StageLine;

// Whether any stage from `first` on treats its columns differently.
bool stages_vary(const Stages *stages, int first);
Rescaling rescaling_at(const Rescaling *whole, int64_t column);
// Runs the stages from `first` on.
void stages_run(const Cpu *cpu, const Stages *stages, int first, const StageBlock *block,
                StageScratch *scratch);
void stages_run_line(const Cpu *cpu, const Stages *stages, const StageLine *line,
                     StageScratch *scratch);
