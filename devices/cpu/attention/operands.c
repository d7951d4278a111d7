#include "devices/cpu/attention/operands.h"

#include "devices/cpu/product/product.h"

#include <string.h>

// Pairing the keys and values takes as long as a few dozen queries save.
static bool suits_pairs(const Cpu *cpu, const Attention *attention) {
    enum { FEWEST_QUERIES = 96, SHALLOWEST = 32 };
    return cpu->uses_pairs && attention->queries >= FEWEST_QUERIES &&
           attention->depth >= SHALLOWEST && attention->steps[KEY].column == 1 &&
           attention->steps[VALUE].column == 1;
}

OperandPlan operands_plan(Planner *planner, const Attention *attention) {
    const int64_t block = attention->is_cached ? KEY_BLOCK : min_i64(attention->keys, KEY_BLOCK);
    return (OperandPlan){gemm_even_columns(planner, attention->depth, attention->steps[KEY].column),
                         gemm_even_columns(planner, block, attention->steps[VALUE].row),
                         suits_pairs(cpu_of(planner), attention)
                             ? gemm_even_columns(planner, max_i64(attention->depth, KEY_BLOCK), 1)
                             : NULL};
}

// Where things lie in the room, in floats. The keys' pairs come first, or for a while the queries'.
typedef struct {
    int64_t key_scales, values, value_scales, turned, end;
} Room;

static Room room_of(const Attention *attention) {
    Room room = {KEY_BLOCK * ceil_div(attention->depth, 2) + LINE_FLOATS};
    room.values = room.key_scales + KEY_BLOCK;
    room.value_scales = room.values + attention->value_depth * KEY_BLOCK / 2 + LINE_FLOATS;
    room.turned = room.value_scales + round_up(attention->value_depth, LINE_FLOATS);
    room.end = room.turned + attention->value_depth * (KEY_BLOCK + LINE_FLOATS);
    return room;
}

int64_t operands_room(const Attention *attention, const OperandPlan *plan) {
    return plan->adjacent_columns ? room_of(attention).end : 0;
}

void operands_open(Operands *operands, const Attention *attention, const OperandPlan *plan,
                   float *room) {
    operands->attention = attention;
    operands->plan = plan;
    operands->room = room;
    gemm_even_rows(operands->key_rows, KEY_BLOCK, attention->steps[KEY].row);
    gemm_even_rows(operands->value_rows, attention->value_depth, attention->steps[VALUE].column);
}

// `offsets` gets those of the paired rows.
static LeftSide pair_up(const Operands *operands, Source from, Extent extent, float *pairs,
                        float *scales, int64_t *offsets) {
    GemmBlock block = {extent.rows, extent.columns, .a = from.data, .a_rows = offsets,
                       .a_columns = operands->plan->adjacent_columns};
    gemm_even_rows(offsets, extent.rows, from.row_step);
    operands->attention->kernels->pair_rows(&block, block.depth, pairs, scales);
    block.depth = ceil_div(block.depth, 2);
    block.a = pairs;
    gemm_even_rows(offsets, extent.rows, block.depth);
    return (LeftSide){block, scales};
}

void load_queries(Operands *operands, const float *queries, int count, float *panel,
                  float *scales) {
    const Attention *attention = operands->attention;
    const Kernels *kernels = attention->kernels;
    const int64_t width = panel_row_size(kernels, count);
    Source rows = {queries, attention->steps[QUERY].row};
    Extent extent = {count, attention->depth};
    memset(scales, 0, width * sizeof *scales);
    if (operands->plan->adjacent_columns) {
        const LeftSide paired =
            pair_up(operands, rows, extent, operands->room, scales, operands->pair_rows);
        rows = (Source){paired.block.a, extent.columns = paired.block.depth};
    }
    if (count != width)
        memset(panel, 0, extent.columns * width * sizeof *panel);
    kernels->transpose(panel, width, rows.data, rows.row_step, extent);
    float *scaled = operands->plan->adjacent_columns ? scales : panel;
    kernels->binary(BINARY_MULTIPLY, (Target){scaled}, (Source){scaled},
                    (Source){&attention->scale, 0, true},
                    (Extent){1, scaled == scales ? width : attention->depth * width});
}

LeftSide keys_of(Operands *operands, const Head *head, Span keys) {
    const Attention *attention = operands->attention;
    const int64_t count = keys.end - keys.begin, step = attention->steps[KEY].row;
    const float *first = head->key + keys.begin * step;
    if (!operands->plan->adjacent_columns)
        return (LeftSide){{count, attention->depth, .a = first, .a_rows = operands->key_rows,
                           .a_columns = operands->plan->key_columns}};
    return pair_up(operands, (Source){first, step}, (Extent){count, attention->depth},
                   operands->room, operands->room + room_of(attention).key_scales,
                   operands->pair_rows);
}

LeftSide values_of(Operands *operands, const Head *head, Span keys) {
    const Attention *attention = operands->attention;
    const int64_t count = keys.end - keys.begin, step = attention->steps[VALUE].row;
    const float *first = head->value + keys.begin * step;
    if (!operands->plan->adjacent_columns)
        return (LeftSide){{attention->value_depth, count, .a = first,
                           .a_rows = operands->value_rows,
                           .a_columns = operands->plan->value_columns}};
    const Room room = room_of(attention);
    const Target turned = {operands->room + room.turned, KEY_BLOCK + LINE_FLOATS};
    attention->kernels->transpose(turned.data, turned.row_step, first, step,
                                  (Extent){count, attention->value_depth});
    return pair_up(operands, (Source){turned.data, turned.row_step},
                   (Extent){attention->value_depth, count}, operands->room + room.values,
                   operands->room + room.value_scales, operands->pair_rows + KEY_BLOCK);
}
