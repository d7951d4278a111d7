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

// Of the busiest thread, in the time of a row's products with one panel.
static int64_t coarse_cost(const Tiling *tiling, int panel_cost, int threads) {
    enum { COPIES_FOR_PANEL = 3 }; // of a row
    const int64_t rows = ceil_div(tiling->rows, tiling->row_blocks);
    const int64_t panels = ceil_div(tiling->panels, tiling->panel_groups);
    return ceil_div(tiling_task_count(tiling), threads) *
           (rows / COPIES_FOR_PANEL + panels * (panel_cost + rows));
}

Tiling tiling_cut_coarsely(const ProductSize *size, int panel_cost, int threads) {
    const double work = (double)size->rows * (double)size->depth * (double)size->columns;
    if (work < 2 * SMALLEST_TASK && size->b_bytes < 2 * SMALLEST_PREFETCHED)
        threads = 1;
    const int64_t fewest_blocks = ceil_div(size->rows, MOST_COPIED_ROWS);
    Tiling best = {1,
                   size->rows,
                   ceil_div(size->columns, size->panel_width),
                   fewest_blocks,
                   1,
                   .rows_are_outer = true,
                   .prefetches = true};
    int64_t least = INT64_MAX;
    Tiling tiling = best;
    for (; tiling.row_blocks <= min_i64(fewest_blocks + threads, size->rows); tiling.row_blocks++) {
        for (tiling.panel_groups = 1; tiling.panel_groups <= min_i64(tiling.panels, threads);
             tiling.panel_groups++) {
            const int64_t cost = coarse_cost(&tiling, panel_cost, threads);
            best = cost < least ? tiling : best;
            least = min_i64(least, cost);
        }
    }
    return best;
}
