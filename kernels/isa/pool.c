// Pooling: across channels that are adjacent, or along the lines of a plane.
#include "kernels/reduce.h"

// Over `width` taps of each line of a window.
TEMPLATE void reduce_taps(const PoolBlock *block, ReduceKind kind, const float *input,
                          int64_t width, int vectors, int64_t count, Vec *results) {
    UNROLLED
    for (int v = 0; v < vectors; v++)
        results[v] = identity(kind);
    for (int64_t z = 0; z < block->taps[0]; z++) {
        for (int64_t y = 0; y < block->taps[1]; y++) {
            const float *row = input + z * block->tap_steps[0] + y * block->tap_steps[1];
            for (int64_t x = 0; x < width; x++) {
                UNROLLED
                for (int v = 0; v < vectors; v++) {
                    const Vec tap = vec_load_n(row + x * block->tap_steps[2] + v * LANES, count);
                    results[v] = vec_reduce(kind, results[v], tap);
                }
            }
        }
    }
}

TEMPLATE void pool_vectors(const PoolBlock *block, ReduceKind kind, const float *input,
                           float *output, int vectors, int64_t count) {
    Vec results[CHAINS];
    reduce_taps(block, kind, input, block->taps[2], vectors, count, results);
    UNROLLED
    for (int v = 0; v < vectors; v++)
        vec_store_n(output + v * LANES, results[v] * block->scale, count);
}

// Windows three taps wide that move by one. Each column of taps serves three of them.
static void slide_maximum(const PoolBlock *shared, int64_t channel) {
    const PoolBlock block = *shared;
    const float *input = block.input + channel;
    Vec left[CHAINS], middle[CHAINS], right[CHAINS];
    reduce_taps(&block, REDUCE_MAXIMUM, input, 1, CHAINS, LANES, left);
    reduce_taps(&block, REDUCE_MAXIMUM, input + block.input_step, 1, CHAINS, LANES, middle);
    for (int64_t pixel = 0; pixel < block.pixels; pixel++) {
        reduce_taps(&block, REDUCE_MAXIMUM, input + (pixel + 2) * block.input_step, 1, CHAINS,
                    LANES, right);
        UNROLLED
        for (int v = 0; v < CHAINS; v++) {
            vec_store(block.output + pixel * block.output_step + channel + v * LANES,
                      vec_max_nan(vec_max_nan(left[v], middle[v]), right[v]));
            left[v] = middle[v];
            middle[v] = right[v];
        }
    }
}

TEMPLATE void pool_pixels(const PoolBlock *shared, ReduceKind kind) {
    const PoolBlock block = *shared;
    const bool slides = kind == REDUCE_MAXIMUM && block.taps[2] == 3 && block.scale == 1 &&
                        block.input_step == block.tap_steps[2];
    int64_t first = 0;
    for (; slides && first + CHAINS * LANES <= block.channels; first += CHAINS * LANES)
        slide_maximum(shared, first);
    for (int64_t pixel = 0; first < block.channels && pixel < block.pixels; pixel++) {
        const float *input = block.input + pixel * block.input_step;
        float *output = block.output + pixel * block.output_step;
        int64_t i = first;
        for (; i + CHAINS * LANES <= block.channels; i += CHAINS * LANES)
            pool_vectors(&block, kind, input + i, output + i, CHAINS, LANES);
        for (; i + 2 * LANES <= block.channels; i += 2 * LANES)
            pool_vectors(&block, kind, input + i, output + i, 2, LANES);
        for (; i < block.channels; i += LANES)
            pool_vectors(&block, kind, input + i, output + i, 1, block.channels - i);
    }
}

void KERNEL(pool)(const PoolBlock *block) {
    UNROLLED
    for (int kind = REDUCE_SUM; kind <= REDUCE_MINIMUM; kind++) {
        if (kind == (int)block->kind)
            pool_pixels(block, kind);
    }
}

TEMPLATE Vec load_spaced(const float *from, int64_t step, const int32_t *offsets) {
    if (step == 1)
        return vec_load(from);
    if (step != 2)
        return vec_gather(from, offsets);
    // A zip turns the bits of each lane's number round by one, so enough of them undo a single one.
    Vec even = vec_load(from), odd = vec_load(from + LANES);
    UNROLLED
    for (int width = LANES; width > 1; width /= 2) {
        const Vec low = vec_zip_low(even, odd);
        odd = vec_zip_high(even, odd);
        even = low;
    }
    return even;
}

TEMPLATE void pool_along(const PlanePool *pool, ReduceKind kind, float *to, const float *line) {
    int32_t offsets[LANES];
    vec_store(offsets,
              (Vec)(__builtin_convertvector(vec_lane_numbers(), VecInts) * (int32_t)pool->stride));
    for (int64_t i = 0, left = pool->outputs; left > 0; i += LANES, left -= LANES) {
        const float *from = line + i * pool->stride;
        Vec result = load_spaced(from, pool->stride, offsets);
        for (int64_t tap = 1; tap < pool->kernel; tap++)
            result = vec_reduce(kind, result,
                                load_spaced(from + tap * pool->dilation, pool->stride, offsets));
        vec_store_n(to + i, result * (vec_load_n(pool->scales + i, left) * pool->across.scale),
                    left);
    }
}

// Takes sums or maxima.
void KERNEL(pool_plane)(const PlanePool *shared) {
    const PlanePool pool = *shared;
    const ReduceKind kind = pool.across.kind;
    PoolBlock across = pool.across;
    across.scale = 1;
    across.output = pool.room + pool.padding;
    across.output_step = plane_pool_room(&pool);
    for (int64_t i = 0, left = across.pixels * across.output_step; left > 0;
         i += LANES, left -= LANES)
        vec_store_n(pool.room + i, identity(kind), left);
    KERNEL(pool)(&across);
    for (int64_t line = 0; line < across.pixels; line++) {
        float *to = pool.across.output + line * pool.across.output_step;
        if (kind == REDUCE_SUM)
            pool_along(&pool, REDUCE_SUM, to, pool.room + line * across.output_step);
        else
            pool_along(&pool, REDUCE_MAXIMUM, to, pool.room + line * across.output_step);
    }
}
