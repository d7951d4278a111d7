// Crossed products: see kernels/crossed.h. Weights are scaled as they are used, so that they take
// no more memory than stored; but few enough are kept scaled.
#include "devices/cpu/product/form.h"
#include "devices/cpu/weights/balance.h"

#include <math.h>

enum {
    DEEPEST_BLOCK = 768,
    LARGEST_KEPT = 128 << 10, // in weights; more would take longer to fetch than to scale
};

static bool keeps_scaled(int64_t depth, int64_t columns) {
    return depth * columns <= LARGEST_KEPT;
}

static double crossed_cost(const Cpu *cpu, const ProductFacts *facts) {
    const double rate = 0.38, lone_vector = 0.2, ending = 3.5;
    const double row_vector = 4.5, row = 13, panel_vector = 4, kept_vector = 0.5; // of scaling each
    if (!cpu->crossed || !facts->is_constant || (facts->prepacked && facts->prepacked->is_gated) ||
        (facts->run < facts->depth && facts->run % cpu->kernels->lanes != 0))
        return INFINITY;
    const double blocks = (double)ceil_div(facts->depth, DEEPEST_BLOCK);
    const double panel = keeps_scaled(facts->depth, facts->columns) ? kept_vector : panel_vector;
    const double per_step = rate + (facts->vectors == 1) * lone_vector +
                            panel / (double)min_i64(facts->rows, MOST_COPIED_ROWS);
    return (double)facts->vectors *
               (per_step * (double)round_up(facts->depth, CROSSED_STEP) + ending * blocks) +
           row_vector * (double)ceil_div(facts->depth, cpu->kernels->lanes) + row * blocks;
}

// Blocks part where both a step and a vector do.
static Span depth_of(const Factor *factor, int64_t block) {
    const int64_t group = CROSSED_STEP * (int64_t)factor->kernels->lanes;
    const Span groups = even_part(ceil_div(factor->depth, group), factor->depth_blocks, block);
    return (Span){groups.begin * group, min_i64(groups.end * group, factor->depth)};
}

static int64_t scaled_rows(Span depth) {
    return 1 + round_up(depth.end - depth.begin, CROSSED_STEP);
}

// Kept panels lie in the order of their use.
static int64_t kept_offset(const Factor *factor, int64_t block, int64_t column) {
    const Span depth = depth_of(factor, block);
    return (depth.begin + block) * panel_row_size(factor->kernels, factor->columns) +
           column * scaled_rows(depth);
}

static Balance balance_at(const Factor *factor, Span depth, int64_t column) {
    const Balance *whole = factor->crossed.balance;
    return (Balance){whole->column_factors + column, whole->column_inverses + column,
                     whole->depth_factors + depth.begin, whole->depth_inverses + depth.begin};
}

static Panel stored_panel(const Pass *pass, int64_t column, int64_t row) {
    return panel_at(pass->factor->kernels, &pass->factor->weights, pass->context, 0, column, row);
}

static void scale_panel(const Pass *pass, Span depth, int64_t column, int columns, float *to) {
    const Factor *factor = pass->factor;
    const Kernels *kernels = factor->kernels;
    ColumnVector vectors[WIDEST_PANEL / 8];
    for (int64_t v = 0, next = column; next < column + columns; v++, next += kernels->lanes) {
        const int64_t first = next & -kernels->panel_width;
        const Panel panel = stored_panel(pass, first, depth.begin);
        const int64_t width =
            panel_row_size(kernels, panel_columns(kernels, factor->columns, first));
        vectors[v] = (ColumnVector){(const char *)panel.data + panel_bytes(panel, next - first),
                                    (int64_t)panel_bytes(panel, width)};
    }
    const GemmBlock block = {
        .depth = depth.end - depth.begin, .columns = columns, .b.is_half = factor->weights.is_half};
    const Balance balance = balance_at(factor, depth, column);
    factor->crossed.kernels->scale_panel(&block, vectors, &balance, to);
}

// ---- Making the factor ----

static void scale_all_panels(void *context, void *data) {
    const Pass *pass = context;
    const Factor *factor = pass->factor;
    for (int64_t block = 0; block < factor->depth_blocks; block++)
        for (int64_t column = 0; column < factor->columns; column += factor->panel_width)
            scale_panel(pass, depth_of(factor, block), column,
                        (int)min_i64(factor->panel_width, factor->columns - column),
                        (float *)data + kept_offset(factor, block, column));
}

static void keep_scaled(Planner *planner, const Value *constant, const Packed *packed,
                        Factor *factor) {
    const int64_t width = panel_row_size(factor->kernels, factor->columns);
    const int best_width = factor->crossed.kernels->best_vectors * factor->kernels->lanes;
    if (width % best_width == 0)
        factor->panel_width = best_width;
    const StepContext constants = constants_context(planner);
    Pass pass = {factor, &constants};
    const size_t size =
        (round_up(factor->depth, CROSSED_STEP) + factor->depth_blocks) * width * sizeof(float);
    factor->crossed.panels =
        derive_form(planner, constant, packed, (DerivedForm){size, 0, scale_all_panels, &pass});
    factor->panel_cost = 2;
}

static bool make_crossed(Planner *planner, const Product *product, Factor *factor) {
    const Cpu *cpu = cpu_of(planner);
    const Value *constant = product->prepacked ? product->to.product->inputs[1] : product->weights;
    const Packed packed = product_pack(planner, product);
    factor->crossed.balance = balance_of(planner, constant, &packed);
    if (!factor->crossed.balance)
        return false;
    factor->crossed.kernels = cpu->crossed;
    factor->weights = packed_use(planner, &packed);
    factor->depth_blocks = ceil_div(factor->depth, DEEPEST_BLOCK);
    factor->panel_cost = 10;
    if (keeps_scaled(factor->depth, factor->columns))
        keep_scaled(planner, constant, &packed, factor);
    return true;
}

// ---- In a run ----

// Where things lie in a pass's room, in floats. Any scaled panel comes first.
typedef struct {
    int64_t rows, row_step, starts, inverses, end;
} Room;

static Room room_of(const Factor *factor, int64_t count) {
    const int64_t rows = round_up(count, LINE_FLOATS) + CROSSED_SPARE_ROWS;
    const int64_t depth = scaled_rows(depth_of(factor, 0));
    // An odd number of lines, so that the rows fall into different sets of the cache.
    Room room = {factor->crossed.panels ? 0 : (depth + CROSSED_STEP) * factor->panel_width,
                 (ceil_div(depth - 1, LINE_FLOATS) | 1) * LINE_FLOATS};
    room.starts = room.rows + rows * room.row_step;
    room.inverses = room.starts + rows;
    room.end = room.inverses + rows;
    return room;
}

static int64_t crossed_room(const Factor *factor, int64_t rows) {
    return room_of(factor, rows).end;
}

// The stored panel that the next scaled one will need, which may be the next layer's.
static void fetch_stored(const Pass *pass, const Columns *columns, Span depth, int64_t next_column,
                         GemmBlock *block) {
    const Factor *factor = pass->factor;
    const bool is_done = next_column >= columns->end;
    const bool turns = is_done && depth.end < factor->depth;
    const Panel panel = stored_panel(pass, turns ? columns->begin : 0,
                                     turns     ? depth.end
                                     : is_done ? 0
                                               : depth.begin);
    const int64_t column = is_done ? panel_row_size(factor->kernels, factor->columns)
                                   : round_up(next_column, factor->panel_width);
    block->upcoming =
        (const char *)panel.data + (turns ? 0 : panel_bytes(panel, column * factor->depth));
    block->upcoming_bytes = panel_bytes(panel, block->depth * factor->panel_width);
}

// As many full panels as leave no narrow one, and then those of the quickest width.
static int next_width(const Factor *factor, int64_t left) {
    const int lanes = factor->kernels->lanes;
    const int best = factor->crossed.kernels->best_vectors;
    return factor->crossed.panels || ceil_div(left, lanes) % best ? factor->panel_width
                                                                  : best * lanes;
}

static void multiply_block(const Pass *pass, const Columns *columns, int64_t index,
                           const CrossedRows *rows) {
    const Factor *factor = pass->factor;
    const Span depth = depth_of(factor, index);
    const bool is_last = depth.end == factor->depth;
    for (int64_t column = columns->begin, next; column < columns->end; column = next) {
        Epilogue epilogue;
        GemmBlock block =
            block_for(pass, columns, column, next_width(factor, columns->end - column), &epilogue);
        next = column + block.columns;
        block.depth = depth.end - depth.begin;
        block.accumulates = index > 0;
        block.epilogue = is_last ? &epilogue : NULL;
        if (factor->crossed.panels) {
            block.b.data = factor->crossed.panels + kept_offset(factor, index, column);
            fetch_next(pass, scaled_rows(depth) * factor->panel_width * sizeof(float),
                       is_last && next == columns->end, &block);
        } else {
            scale_panel(pass, depth, column, block.columns, pass->room);
            block.b.data = pass->room;
            fetch_stored(pass, columns, depth, next, &block);
        }
        const Balance balance = balance_at(factor, depth, column);
        factor->crossed.kernels->multiply(&block, &balance, rows);
    }
}

static void multiply_crossed(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    const Room room = room_of(factor, pass->block.rows);
    const CrossedRows rows = {pass->room + room.rows, room.row_step, pass->room + room.starts,
                              pass->room + room.inverses};
    for (int64_t i = 0; i < factor->depth_blocks; i++) {
        const Span depth = depth_of(factor, i);
        const Balance balance = balance_at(factor, depth, 0);
        GemmBlock block = pass->block;
        block.depth = depth.end - depth.begin;
        block.a_columns = factor->a_columns + depth.begin;
        if (!pass->has_rows)
            factor->crossed.kernels->scale_rows(&block, &balance, &rows);
        multiply_block(pass, columns, i, &rows);
    }
    pass->has_rows = factor->depth_blocks == 1;
}

const Form crossed_form = {"crossed gemm", crossed_cost,     make_crossed,
                           crossed_room,   multiply_crossed, .copies_rows = true};
