// The operands of attention's two products: as they lie, or for the fast precision in pairs.
#pragma once

#include "devices/cpu/attention/attention.h"
#include "ops/attention.h"

enum { KEY_BLOCK = 128 };

// What all the tasks of a step share.
typedef struct OperandPlan {
    const int32_t *key_columns, *value_columns;
    const int32_t *adjacent_columns; // NULL unless the operands are paired
} OperandPlan;

OperandPlan operands_plan(Planner *planner, const Attention *attention);

// A task's own.
typedef struct Operands {
    const Attention *attention;
    const OperandPlan *plan;
    float *room;
    int64_t key_rows[KEY_BLOCK], value_rows[WIDEST_HEAD];
    int64_t pair_rows[KEY_BLOCK + WIDEST_HEAD];
} Operands;

// In floats.
int64_t operands_room(const Attention *attention, const OperandPlan *plan);
void operands_open(Operands *operands, const Attention *attention, const OperandPlan *plan,
                   float *room);

// Turns `count` queries into the columns of a panel, with attention's scale. In pairs, they also
// get a scale each.
void load_queries(Operands *operands, const float *queries, int count, float *panel, float *scales);

// The left side of a product. Its scales are NULL unless it is in pairs.
typedef struct LeftSide {
    GemmBlock block;
    const float *scales;
} LeftSide;

// A row for each of the keys, and one for each element of their values. They last until the next.
LeftSide keys_of(Operands *operands, const Head *head, Span keys);
LeftSide values_of(Operands *operands, const Head *head, Span keys);
