#include "devices/cpu/product/tiling.h"

enum {
    ROWS_CACHE_BYTES = 128 << 10, // of A's rows, while every panel passes over them
    SMALLEST_TASK = 1 << 17,      // multiply-adds; handing out less is not worth the atomics
    SMALLEST_PREFETCHED = 16 << 10,
};

// Each thread takes a run of consecutive tasks. They share rows when A is the larger operand, and
// panels when B is, so that each thread reads only its own part of the larger one.
Tiling tiling_cut(const ProductSize *size, int threads) {
    Tiling tiling = {size->matrices, size->rows, ceil_div(size->columns, size->panel_width)};
    tiling.rows_are_outer = size->rows * size->row_bytes > 2 * size->b_bytes;
    tiling.prefetches =
        size->b_bytes >= (tiling.rows_are_outer ? PANEL_CACHE_BYTES : SMALLEST_PREFETCHED);

    const int64_t fitting_rows =
        tiling.rows_are_outer ? ROWS_CACHE_BYTES / size->row_bytes : MOST_BLOCK_ROWS;
    tiling.row_blocks = ceil_div(
        size->rows, clamp_i64(fitting_rows, size->fewest_tiles * size->tile_rows, MOST_BLOCK_ROWS));
    const double work = (double)size->rows * (double)(size->depth + 8) * (double)size->columns;
    const int64_t most_tasks = (int64_t)(work / SMALLEST_TASK) + 1;
    tiling.panel_groups = clamp_i64(most_tasks / tiling.row_blocks, 1, tiling.panels);
    if (size->rows < size->tile_rows) // bound by reading B, which every core should share
        tiling.panel_groups =
            clamp_i64(size->b_bytes / SMALLEST_PREFETCHED, 1, min_i64(tiling.panels, threads));
    // Rows that divide evenly among the threads keep each on its own.
    const int64_t tasks_per_block =
        size->matrices * (tiling.rows_are_outer ? 1 : tiling.panel_groups);
    if (most_tasks > 1)
        tiling.row_blocks =
            balanced_parts(max_i64(size->rows / (2 * size->tile_rows), tiling.row_blocks),
                           tiling.row_blocks, tasks_per_block, threads);
    return tiling;
}
