#include "devices/cpu/bands.h"

enum { BLOCK_ROWS = 128 };

void clear_around(const Kernels *kernels, Target block, Extent extent, Span rows, Span columns) {
    const Source zero = {&(const float){0}, 0, true};
    const int64_t step = block.row_step;
    const int64_t inside = rows.end - rows.begin;
    float *top = block.data + rows.begin * step;
    kernels->copy(block, zero, (Extent){rows.begin, extent.columns});
    kernels->copy((Target){top, step}, zero, (Extent){inside, columns.begin});
    kernels->copy((Target){top + columns.end, step}, zero,
                  (Extent){inside, extent.columns - columns.end});
    kernels->copy((Target){top + inside * step, step}, zero,
                  (Extent){extent.rows - rows.end, extent.columns});
}

void multiply_pixels(const Kernels *kernels, const StepContext *context, const StepWeights *weights,
                     const Loops *pixels, Span passes, int64_t column, GemmBlock block) {
    int64_t a_rows[BLOCK_ROWS];
    int64_t c_rows[BLOCK_ROWS];
    block.a_rows = a_rows;
    block.c_rows = c_rows;
    block.depth = weights->depth;
    block.columns = panel_columns(kernels, weights->columns, column);
    block.b = panel_at(kernels, weights, context, 0, column, 0);
    if (!block.upcoming) {
        block.upcoming_bytes =
            panel_bytes(block.b, block.depth * panel_row_size(kernels, block.columns));
        block.upcoming = (const char *)block.b.data + block.upcoming_bytes;
    }
    const int64_t count = passes.end - passes.begin;
    const int64_t parts = ceil_div(count, BLOCK_ROWS);
    block.upcoming_bytes /= max_i64(parts, 1);
    for (int64_t part = 0; part < parts; part++, block.upcoming += block.upcoming_bytes) {
        const Span rows = even_part(count, parts, part);
        block.rows = rows.end - rows.begin;
        loops_list(pixels, GEMM_A, passes.begin + rows.begin, block.rows, a_rows);
        loops_list(pixels, GEMM_C, passes.begin + rows.begin, block.rows, c_rows);
        kernels->gemm(&block);
    }
}
