// Finding the best values, which are the largest once multiplied by `sign`. Among equals the first
// is the better. NaN and the worst infinity are never chosen, and may leave the last position at
// -1.
#include "kernels/vector_math.h"

TEMPLATE Vec position_bits(int32_t position) {
    return (Vec)((VecInts){0} + position);
}

TEMPLATE void insert(Vec *best, Vec *where, int kept, Vec x, Vec here) {
    for (int i = kept - 1; i > 0; i--) {
        where[i] =
            vec_if_less(best[i - 1], x, where[i - 1], vec_if_less(best[i], x, here, where[i]));
        best[i] = vec_min(best[i - 1], vec_max(x, best[i]));
    }
    where[0] = vec_if_less(best[0], x, here, where[0]);
    best[0] = vec_max(x, best[0]);
}

// Each row is inserted into lists, one in each lane, that are kept in order.
TEMPLATE void rank_columns(BestBlock block, int kept) {
    const Vec none = vec_splat(-INFINITY);
    const int vectors = vectors_for(block.extent.columns);
    Vec best[STRIP_COLUMNS / LANES * MOST_BEST], where[STRIP_COLUMNS / LANES * MOST_BEST];
    for (int i = 0; i < vectors * kept; i++) {
        best[i] = none;
        where[i] = position_bits(-1);
    }
    for (int32_t row = 0; row < block.extent.rows; row++, block.from.data += block.from.row_step) {
        for (int v = 0; v < vectors; v++) {
            const Vec x =
                vec_load_n(block.from.data + v * LANES, block.extent.columns - v * LANES) *
                block.sign;
            insert(best + v * kept, where + v * kept, kept, vec_if_nan(x, none, x),
                   position_bits(row));
        }
    }
    for (int i = 0; i < kept; i++, block.positions += block.step)
        for (int v = 0; v < vectors; v++)
            vec_store_n(block.positions + v * LANES, where[v * kept + i],
                        block.extent.columns - v * LANES);
}

// The `kept` best of each of at most STRIP_COLUMNS columns, in order.
void KERNEL(best_of_columns)(const BestBlock *block, int kept) {
    if (kept == 1)
        rank_columns(*block, 1);
    else
        rank_columns(*block, kept);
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
            best = vec_max(x, best); // which may or may not take up a NaN
            here += (float)LANES;
        }
        const Vec top = vec_reduce_lanes(REDUCE_MAXIMUM, best);
        where = vec_if_less(best, top, -none, where);
        UNROLLED
        for (int width = LANES; width > 1; width /= 2)
            where = vec_min(vec_zip_low(where, where), vec_zip_high(where, where));
        block.positions[row * block.step] = isnan(top[0]) ? -1 : (int32_t)where[0];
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
