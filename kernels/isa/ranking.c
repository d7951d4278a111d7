// Finding the best values, which are the largest once multiplied by `sign`. Among equals the first
// is the better. NaN and the worst infinity are never chosen, which may leave a position at -1.
#include "kernels/vector_math.h"

TEMPLATE Vec position_bits(int32_t position) {
    return (Vec)((VecInts){0} + position);
}

// Each row is inserted into lists, one in each lane, that are kept in order.
TEMPLATE void rank_lanes(const BestBlock *block, int kept, int64_t column, int64_t lanes) {
    Vec best[MOST_BEST], where[MOST_BEST];
    for (int i = 0; i < kept; i++) {
        best[i] = vec_splat(-INFINITY);
        where[i] = position_bits(-1);
    }
    const float *from = block->from.data + column;
    for (int32_t row = 0; row < block->extent.rows; row++, from += block->from.row_step) {
        const Vec x = vec_load_n(from, lanes) * block->sign, here = position_bits(row);
        for (int i = kept - 1; i > 0; i--) {
            where[i] =
                vec_if_less(best[i - 1], x, where[i - 1], vec_if_less(best[i], x, here, where[i]));
            best[i] = vec_if_less(best[i - 1], x, best[i - 1], vec_if_less(best[i], x, x, best[i]));
        }
        where[0] = vec_if_less(best[0], x, here, where[0]);
        best[0] = vec_if_less(best[0], x, x, best[0]);
    }
    for (int i = 0; i < kept; i++) {
        vec_store_n(block->values + i * block->step + column, best[i] * block->sign, lanes);
        vec_store_n(block->positions + i * block->step + column, where[i], lanes);
    }
}

// The `kept` best of each column, in order.
void KERNEL(best_of_columns)(const BestBlock *block, int kept) {
    for (int64_t i = 0, left = block->extent.columns; left > 0; i += LANES, left -= LANES) {
        if (kept == 1)
            rank_lanes(block, 1, i, left);
        else
            rank_lanes(block, kept, i, left);
    }
}

// The best of each row, which is at most 2^24 long.
void KERNEL(best_of_rows)(const BestBlock *shared) {
    const BestBlock block = *shared;
    const Vec none = vec_splat(-INFINITY);
    for (int64_t row = 0; row < block.extent.rows; row++) {
        const float *from = block.from.data + row * block.from.row_step;
        Vec best = none, where = vec_splat(-1), here = vec_lane_numbers();
        for (int64_t i = 0, left = block.extent.columns; left > 0; i += LANES, left -= LANES) {
            const Vec x = (left >= LANES ? vec_load(from + i)
                                         : vec_load_or(from + i, left, none * block.sign)) *
                          block.sign;
            where = vec_if_less(best, x, here, where);
            best = vec_if_less(best, x, x, best);
            here += (float)LANES;
        }
        where = vec_if_less(best, vec_reduce_lanes(REDUCE_MAXIMUM, best), -none, where);
        const int32_t position = (int32_t)vec_reduce_lanes(REDUCE_MINIMUM, where)[0];
        block.positions[row * block.step] = position;
        block.values[row * block.step] = from[position < 0 ? 0 : position];
    }
}

// Lists the positions of the first `room` values that are better than `bar`, and counts them.
int64_t KERNEL(list_better)(int32_t *positions, int64_t room, const float *from, int64_t count,
                            float sign, float bar) {
    int64_t listed = 0;
    for (int64_t i = 0; i < count; i += LANES) {
        const Vec x = count - i >= LANES ? vec_load(from + i)
                                         : vec_load_or(from + i, count - i, vec_splat(bar));
        uint32_t lanes = vec_positive_lanes(vec_one_if(x * sign > bar * sign));
        for (; lanes; lanes &= lanes - 1) {
            positions[listed++] = (int32_t)i + __builtin_ctz(lanes);
            if (listed == room)
                return listed;
        }
    }
    return listed;
}
