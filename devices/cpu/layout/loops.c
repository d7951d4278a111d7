#include "devices/cpu/layout/loops.h"

void loops_add(Loops *loops, int64_t extent, const int64_t *steps) {
    if (extent == 1) // so that added loops cannot outnumber the axes that they come from
        return;
    for (int i = 0; i < loops->operand_count; i++)
        loops->operands[i].step[loops->shape.rank] = steps[i];
    loops->shape.dims[loops->shape.rank++] = extent;
}

void loops_coalesce(Loops *loops) {
    strides_coalesce(&loops->shape, loops->operands, loops->operand_count);
}

Loops loops_over_views(const View *views, int count, const Shape *shape, const AxisOrder *order) {
    Loops loops = {.operand_count = count};
    for (int i = 0; i < order->rank; i++) {
        int64_t steps[MOST_OPERANDS];
        for (int operand = 0; operand < count; operand++)
            steps[operand] = views[operand].strides.step[order->axes[i]];
        loops_add(&loops, shape->dims[order->axes[i]], steps);
    }
    loops_coalesce(&loops);
    return loops;
}

Loops loops_of(const Loops *loops, int operand) {
    Loops one = {loops->shape, 1, {loops->operands[operand]}};
    loops_coalesce(&one);
    return one;
}

static void swap(int64_t *a, int64_t *b) {
    const int64_t held = *a;
    *a = *b;
    *b = held;
}

void loops_swap(Loops *loops, int a, int b) {
    swap(&loops->shape.dims[a], &loops->shape.dims[b]);
    for (int i = 0; i < loops->operand_count; i++)
        swap(&loops->operands[i].step[a], &loops->operands[i].step[b]);
}

static void index_of_pass(const Shape *shape, int64_t pass, int64_t *index) {
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        index[axis] = pass % shape->dims[axis];
        pass /= shape->dims[axis];
    }
    index[0] = pass;
}

void loops_offsets(const Loops *loops, int64_t pass, int64_t *offsets) {
    int64_t index[MAX_RANK];
    index_of_pass(&loops->shape, pass, index);
    for (int i = 0; i < loops->operand_count; i++)
        offsets[i] = strides_at(&loops->operands[i], index, loops->shape.rank);
}

static inline void list_evenly(int64_t *offsets, int64_t count, int64_t first, int64_t step) {
    typedef int64_t Pair __attribute__((vector_size(16), aligned(8), may_alias));
    int64_t i = 0;
    for (Pair pair = {first, first + step}; i + 4 <= count; i += 4, pair += 4 * step) {
        *(Pair *)(offsets + i) = pair;
        *(Pair *)(offsets + i + 2) = pair + 2 * step;
    }
    for (; i < count; i++)
        offsets[i] = first + i * step;
}

void loops_list(const Loops *loops, int operand, int64_t first, int64_t count, int64_t *offsets) {
    const Strides *strides = &loops->operands[operand];
    const int inner = loops->shape.rank - 1;
    const int64_t step = strides->step[inner];
    const int64_t length = loops->shape.dims[inner];
    int64_t index[MAX_RANK];
    index_of_pass(&loops->shape, first, index);
    int64_t offset = strides_at(strides, index, inner + 1);
    for (int64_t done = 0, left = length - index[inner]; done < count; left = length) {
        const int64_t listed = min_i64(left, count - done);
        list_evenly(offsets + done, listed, offset, step);
        done += listed;
        offset += listed * step;
        // Back to the start of the line, and on to the next.
        offset -= length * step;
        for (int axis = inner - 1; axis >= 0; axis--) {
            offset += strides->step[axis];
            if (++index[axis] < loops->shape.dims[axis])
                break;
            offset -= index[axis] * strides->step[axis];
            index[axis] = 0;
        }
    }
}

// No larger than `size`, and such that the pieces come in whole sets.
static int64_t even_size(int64_t whole, int64_t size, int64_t set) {
    return ceil_div(whole, round_up(ceil_div(whole, size), set));
}

Blocks blocks_cut(Loops loops, int64_t elements, int64_t longest_row, int64_t shares) {
    if (loops.shape.rank == 1) {
        loops.shape = SHAPE(loops.shape.dims[0], 1);
        loops_swap(&loops, 0, 1);
    }
    const int rows = loops.shape.rank - 2;
    const int columns = rows + 1;
    Blocks blocks = {.grid = loops, .whole = {loops.shape.dims[rows], loops.shape.dims[columns]}};
    blocks.size.columns = min_i64(blocks.whole.columns, longest_row);
    blocks.size.rows = clamp_i64(elements / blocks.size.columns, 1, blocks.whole.rows);
    if (shares > 1 && rows == 0 && blocks.whole.rows > 1)
        blocks.size.rows = even_size(blocks.whole.rows, blocks.size.rows, shares);
    else if (shares > 1 && rows == 0)
        blocks.size.columns = min_i64(
            blocks.size.columns,
            round_up(even_size(blocks.whole.columns, blocks.size.columns, shares), WIDEST_PANEL));
    blocks.grid.shape.dims[rows] = ceil_div(blocks.whole.rows, blocks.size.rows);
    blocks.grid.shape.dims[columns] = ceil_div(blocks.whole.columns, blocks.size.columns);
    for (int i = 0; i < loops.operand_count; i++) {
        int64_t *step = blocks.grid.operands[i].step;
        blocks.row_steps[i] = blocks.whole.rows > 1 ? step[rows] : 0;
        blocks.column_steps[i] = step[columns];
        step[rows] = blocks.row_steps[i] * blocks.size.rows;
        step[columns] *= blocks.size.columns;
    }
    blocks.count = shape_count(&blocks.grid.shape);
    return blocks;
}

Extent blocks_at(const Blocks *blocks, int64_t block, int64_t *offsets) {
    loops_offsets(&blocks->grid, block, offsets);
    const int64_t *grid = &blocks->grid.shape.dims[blocks->grid.shape.rank - 2];
    const int64_t row = block / grid[1] % grid[0] * blocks->size.rows;
    const int64_t column = block % grid[1] * blocks->size.columns;
    return (Extent){min_i64(blocks->size.rows, blocks->whole.rows - row),
                    min_i64(blocks->size.columns, blocks->whole.columns - column)};
}

int64_t balanced_parts(int64_t count, int64_t least, int64_t tasks_per_part, int threads) {
    enum { TOLERATED_IDLE_PERCENT = 4 };
    int64_t parts = clamp_i64(least, 1, count);
    for (; parts < count; parts++) {
        const int64_t tasks = parts * tasks_per_part;
        if (100 * (round_up(tasks, threads) - tasks) <= TOLERATED_IDLE_PERCENT * tasks)
            break;
    }
    return parts;
}
