// The fast precision: both operands as pairs of 16-bit integers, with a scale for each row of A and
// each column of B. See pair_rows.
#include "devices/cpu/product/form.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST = 12 << 10, // a column must fit on a worker's stack; deeper ones also lose precision
};

static double paired_cost(const Cpu *cpu, const ProductFacts *facts) {
    const double ending = 3.2, row_vector = 3.2, row = 9; // the last two are for rounding A
    const Prepacked *prepacked = facts->prepacked;
    if (prepacked)
        return prepacked->pair_scales ? 0 : INFINITY;
    if (!cpu->uses_pairs || !facts->is_constant || facts->run < 2 || facts->depth > DEEPEST)
        return INFINITY;
    const int64_t row_vectors =
        facts->depth / facts->run * ceil_div(facts->run, cpu->kernels->lanes);
    const double rate = facts->vectors == 1 ? 0.34 : 0.26;
    return (double)facts->vectors * (rate * (double)facts->depth + ending) +
           row_vector * (double)row_vectors + row;
}

bool strips_suit_pairs(const Cpu *cpu, int64_t depth, int64_t columns) {
    enum { SHALLOWEST = 96, FEWEST_COLUMNS = 64 };
    return cpu->uses_pairs && depth >= SHALLOWEST && depth <= DEEPEST && columns >= FEWEST_COLUMNS;
}

typedef struct {
    const Kernels *kernels;
    Matrices matrices;
    ElementType type;
    int64_t depth, pair_count;
} WeightArgs;

static void read_column(const WeightArgs *args, const char *source, int64_t column, float *values,
                        uint16_t *halves) {
    const Loops *depth = &args->matrices.depth;
    Strides from = depth->operands[0];
    from.offset += column * args->matrices.column_step;
    const Strides dense = strides_dense(&depth->shape);
    const bool is_half = args->type == OVR_F16;
    strided_copy(&(Tensor){.type = args->type, .data = is_half ? (void *)halves : values}, &dense,
                 &(Tensor){.type = args->type, .data = (void *)source}, &from, &depth->shape);
    if (is_half)
        args->kernels->widen(values, halves, args->depth);
}

// The column scales come first, then the panels.
static void pack_panel(const void *weight_args, char *packed, const char *source, int64_t panel) {
    const WeightArgs *args = weight_args;
    const Kernels *kernels = args->kernels;
    const int64_t first = panel * kernels->panel_width;
    const int columns = panel_columns(kernels, args->matrices.columns, first);
    const int64_t row_size = panel_row_size(kernels, columns);
    float *scales = (float *)packed + first;
    float *pairs = (float *)packed + panel_row_size(kernels, args->matrices.columns) +
                   first * args->pair_count;
    memset(scales, 0, row_size * sizeof *scales);
    memset(pairs, 0, row_size * args->pair_count * sizeof *pairs);
    float values[DEEPEST];
    float narrow[DEEPEST / 2 + LINE_FLOATS];
    const GemmBlock one_row = {1, args->depth, .a = values, .a_rows = &(int64_t){0},
                               .a_columns = &(int32_t){0}};
    for (int column = 0; column < columns; column++) {
        read_column(args, source, first + column, values, (uint16_t *)narrow);
        kernels->pair_rows(&one_row, args->depth, narrow, scales + column);
        for (int64_t k = 0; k < args->pair_count; k++)
            memcpy(&pairs[k * row_size + column], &narrow[k], sizeof *pairs);
    }
}

static void pair_weights(Planner *planner, const Product *product, Factor *factor) {
    const Kernels *kernels = factor->kernels;
    const WeightArgs args = {kernels,
                             {.depth = loops_of(&product->depth, GEMM_B),
                              .columns = product->columns,
                              .column_step = product->b_column_step},
                             product->b.type,
                             factor->depth,
                             factor->weights.depth};
    Tensor whole = {OVR_F32, SHAPE(1 + args.pair_count, panel_row_size(kernels, product->columns))};
    const ConstantForm form = {
        &args.matrices,       OVR_I16,
        tensor_bytes(&whole), ceil_div(product->columns, kernels->panel_width),
        pack_panel,           &args};
    factor->paired.scales = whole.data =
        pack_constant(planner, product->weights, &product->b, &form);
    View panels = planner_constant(planner, &whole);
    panels = view_slice(&panels, 0, 1, args.pair_count);
    factor->weights.data = planner_use(planner, &panels);
}

static bool make_paired(Planner *planner, const Product *product, Factor *factor) {
    factor->weights =
        (StepWeights){.depth = ceil_div(factor->depth, 2), .columns = factor->columns};
    factor->paired.columns = gemm_even_columns(planner, factor->weights.depth, 1);
    if (product->prepacked) // strips become pairs only as they are decoded
        factor->paired.scales = product->prepacked->pair_scales;
    else
        pair_weights(planner, product, factor);
    plan_panels(cpu_of(planner), product, factor);
    return true;
}

// Where things lie in a pass's room, in floats. Any decoded panel comes first.
typedef struct {
    int64_t offsets, scales, pairs, end;
} Room;

static Room room_of(const Factor *factor, int64_t rows) {
    Room room = {round_up(panel_room(factor, rows), LINE_FLOATS)};
    room.scales = room.offsets + 2 * rows;
    room.pairs = round_up(room.scales + rows, LINE_FLOATS);
    room.end = room.pairs + rows * factor->weights.depth + LINE_FLOATS;
    return room;
}

static int64_t paired_room(const Factor *factor, int64_t rows) {
    return room_of(factor, rows).end;
}

static void multiply_paired(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    GemmBlock *block = &pass->block;
    const Room room = room_of(factor, block->rows);
    if (!pass->has_rows) {
        int64_t *offsets = (int64_t *)(pass->room + room.offsets);
        block->depth = factor->depth;
        block->a_columns = factor->a_columns;
        factor->kernels->pair_rows(block, factor->run, pass->room + room.pairs,
                                   pass->room + room.scales);
        gemm_even_rows(offsets, block->rows, factor->weights.depth);
        block->a = pass->room + room.pairs;
        block->a_rows = offsets;
        pass->has_rows = true;
    }
    multiply_panels(pass, columns, pass->room + room.scales);
}

const Form paired_form = {"i16 gemm",  paired_cost,     make_paired,
                          paired_room, multiply_paired, .copies_rows = true};
