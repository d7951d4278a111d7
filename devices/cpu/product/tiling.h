// How a batch of products is cut into tasks, each a block of rows and a group of panels.
#pragma once

#include "devices/cpu/layout/loops.h"

enum {
    MOST_BLOCK_ROWS = 256,
    MOST_COPIED_ROWS = 210,        // which with a panel stay in L2
    PANEL_CACHE_BYTES = 256 << 10, // of a panel at once, to stay in L2 beside the rows of A
};

typedef struct ProductSize {
    int64_t matrices, rows;
    int64_t depth, columns; // each of which takes a lane of a multiply-add
    int64_t row_bytes;      // read and written for each row
    int64_t b_bytes;
    int panel_width, tile_rows;
    int fewest_tiles; // that are worth a pass over a panel
} ProductSize;

typedef struct Tiling {
    int64_t matrices, rows, panels;
    int64_t row_blocks, panel_groups; // of each matrix
    bool rows_are_outer;              // consecutive tasks share their rows, not their panels
    bool prefetches;
} Tiling;

Tiling tiling_cut(const ProductSize *size, int threads);
// For one matrix, where each task first copies its rows. See Factor for the panel's cost.
Tiling tiling_cut_coarsely(const ProductSize *size, int panel_cost, int threads);

static inline int64_t tiling_task_count(const Tiling *tiling) {
    return tiling->matrices * tiling->row_blocks * tiling->panel_groups;
}

typedef struct TaskTile {
    int64_t matrix, row_block;
    Span rows, panels;
} TaskTile;

static inline TaskTile tiling_task(const Tiling *tiling, int64_t task) {
    const int64_t tasks = tiling->row_blocks * tiling->panel_groups;
    const int64_t part = task % tasks;
    const int64_t row_block =
        tiling->rows_are_outer ? part / tiling->panel_groups : part % tiling->row_blocks;
    const int64_t group =
        tiling->rows_are_outer ? part % tiling->panel_groups : part / tiling->row_blocks;
    return (TaskTile){task / tasks, row_block,
                      even_part(tiling->rows, tiling->row_blocks, row_block),
                      even_part(tiling->panels, tiling->panel_groups, group)};
}

// Weights are packed in the order of their use, so what follows a panel is needed next, even if it
// belongs to the next layer. The tasks that share a panel share the fetching too.
typedef struct Fetching {
    int64_t sharer, sharers; // 0 sharers fetch nothing
} Fetching;

static inline Fetching tiling_fetching(const Tiling *tiling, const TaskTile *tile) {
    const int64_t sharers = tiling->rows_are_outer ? 1 : tiling->row_blocks;
    return (Fetching){tile->row_block % sharers, tiling->prefetches ? sharers : 0};
}

static inline void fetch_after(Fetching fetching, size_t panel_bytes, GemmBlock *block) {
    block->upcoming_bytes = fetching.sharers ? panel_bytes / fetching.sharers : 0;
    block->upcoming =
        (const char *)block->b.data + panel_bytes + fetching.sharer * block->upcoming_bytes;
}
