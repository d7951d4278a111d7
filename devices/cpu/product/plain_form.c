// The form that suits any product: the GEMM reads the rows in place, and the weights in panels.
#include "devices/cpu/product/form.h"

enum { FEWEST_ROWS_TO_WIDEN = 24 };

static double plain_cost(const Cpu *cpu, const ProductFacts *facts) {
    const double ending = 2.3, lone_vector = 0.17; // which is bound by its loads
    const bool has_lone = facts->vectors % (cpu->kernels->panel_width / cpu->kernels->lanes) == 1;
    return (double)facts->vectors * (0.5 * (double)facts->depth + ending) +
           has_lone * lone_vector * (double)facts->depth;
}

static int64_t read_row_bytes(const Factor *factor) {
    const Panel read = {NULL, factor->weights.is_half && !factor->widens_first};
    return (int64_t)panel_bytes(read, factor->panel_width);
}

void plan_panels(const Cpu *cpu, const Product *product, Factor *factor) {
    const Prepacked *prepacked = product->prepacked;
    factor->decoded = prepacked && prepacked->strips.data ? prepacked : NULL;
    factor->widens_first =
        factor->decoded || (factor->weights.is_half && !cpu->widens_in_registers &&
                            shape_count(&product->rows.shape) >= FEWEST_ROWS_TO_WIDEN);
    factor->depth_blocks =
        max_i64(ceil_div(factor->weights.depth * read_row_bytes(factor), PANEL_CACHE_BYTES), 1);
    factor->panel_cost = factor->decoded ? 10 : factor->widens_first ? 5 : 2;
}

static bool make_plain(Planner *planner, const Product *product, Factor *factor) {
    const Packed packed = product_pack(planner, product);
    factor->weights = packed_use(planner, &packed);
    plan_panels(cpu_of(planner), product, factor);
    return true;
}

int64_t panel_room(const Factor *factor, int64_t rows) {
    (void)rows;
    const int64_t depth = ceil_div(factor->weights.depth, factor->depth_blocks);
    return factor->widens_first ? (depth + SPARE_DECODED_ROWS) * factor->panel_width : 0;
}

// The block's panel is for the first of the rows of B; this works down all of them.
static void multiply_panel(const Pass *pass, GemmBlock block, int64_t column,
                           const float *row_scales) {
    const Factor *factor = pass->factor;
    const Kernels *kernels = factor->kernels;
    const int64_t row_size = panel_row_size(kernels, block.columns);
    const Panel panel = block.b;
    const Epilogue *epilogue = block.epilogue;
    const int32_t *a_columns = row_scales ? factor->paired.columns : factor->a_columns;
    block.upcoming_bytes /= factor->depth_blocks;
    for (int64_t i = 0; i < factor->depth_blocks; i++) {
        const Span depth = even_part(factor->weights.depth, factor->depth_blocks, i);
        block.depth = depth.end - depth.begin;
        block.a_columns = a_columns + depth.begin;
        block.b = panel;
        if (factor->decoded)
            block.b =
                decode_panel(kernels, factor->decoded, column, block.columns, depth, pass->room);
        else if (depth.begin)
            block.b.data = (const char *)panel.data + panel_bytes(panel, depth.begin * row_size);
        if (factor->widens_first && !factor->decoded) {
            kernels->widen(pass->room, block.b.data, block.depth * row_size);
            block.b = (Panel){pass->room, false};
        }
        if (i > 0 && block.upcoming)
            block.upcoming += block.upcoming_bytes;
        block.accumulates = i > 0;
        block.epilogue = i == factor->depth_blocks - 1 ? epilogue : NULL;
        kernels->paired_gemm(&block, row_scales,
                             row_scales ? factor->paired.scales + column : NULL);
    }
}

void multiply_panels(const Pass *pass, const Columns *columns, const float *row_scales) {
    const Factor *factor = pass->factor;
    for (int64_t column = columns->begin; column < columns->end; column += factor->panel_width) {
        Epilogue epilogue;
        GemmBlock block = block_for(pass, columns, column, factor->panel_width, &epilogue);
        if (factor->depth) {
            block.b = factor->decoded
                          ? (Panel){factor->decoded->strips.data + factor_bytes(factor, column)}
                          : panel_at(factor->kernels, &factor->weights, pass->context, pass->matrix,
                                     column, 0);
            fetch_next(pass, factor_bytes(factor, block.columns),
                       column + block.columns == columns->end, &block);
        }
        multiply_panel(pass, block, column, row_scales);
    }
}

// One row takes as many panels as it can in one go.
static void multiply_plainly(Pass *pass, const Columns *columns) {
    const Factor *factor = pass->factor;
    if (pass->block.rows > 1 || factor->decoded || !factor->depth) {
        multiply_panels(pass, columns, NULL);
        return;
    }
    Epilogue epilogue;
    GemmBlock block = block_for(pass, columns, columns->begin, INT32_MAX, &epilogue);
    block.b =
        panel_at(factor->kernels, &factor->weights, pass->context, pass->matrix, columns->begin, 0);
    const int64_t next = columns->begin + factor->kernels->row_gemm(&block);
    block = block_for(pass, columns, next, 0, &epilogue);
    multiply_panels(pass, &(Columns){next, columns->end, block.c, &epilogue}, NULL);
}

const Form plain_form = {NULL, plain_cost, make_plain, panel_room, multiply_plainly};
