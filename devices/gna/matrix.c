// GNA sums in 64 bits, but processors multiply int16 fastest into int32. By Cauchy and Schwarz, the
// norms of weights and inputs bound a dot product, so the depth is cut into spans that must fit.
#include "devices/gna/matrix.h"

#include "core/integer.h"

#include <math.h>
#include <string.h>

enum {
    LARGEST_NORM = 185364,   // of a block of int16
    SMALL_NORM = 1448,       // eight blocks of such weights fit, whatever the input
    MOST_SPLIT_LENGTH = 256, // so many products of int16 and uint8 fit
    PLANES = 3,              // of the columns: as they are, high bytes, low bytes
};

static int block_count(int depth) {
    return (int)ceil_div(depth, NORM_BLOCK);
}

static inline int weight_at(const void *weights, int64_t index, bool is_int8) {
    return is_int8 ? ((const int8_t *)weights)[index] : ((const int16_t *)weights)[index];
}

static void measure_weights(int32_t *norms, const void *weights, int rows, int depth,
                            bool is_int8) {
    for (int64_t r = 0; r < rows; r++) {
        for (int begin = 0; begin < depth; begin += NORM_BLOCK) {
            int64_t squares = 0;
            for (int k = begin; k < min_i64(begin + NORM_BLOCK, depth); k++) {
                const int weight = weight_at(weights, r * depth + k, is_int8);
                squares += weight * weight;
            }
            int32_t *norm = &norms[begin / NORM_BLOCK];
            if (squares > (int64_t)*norm * *norm)
                *norm = (int32_t)sqrt((double)squares) + 1;
        }
    }
}

static inline void pack_pairs(char *to, const char *from, int rows, int pairs, int panel_rows,
                              size_t pair_bytes) {
    for (int64_t r = 0; r < rows; r++) {
        char *column = to + (r / panel_rows * panel_rows * pairs + r % panel_rows) * pair_bytes;
        for (int64_t pair = 0; pair < pairs; pair++)
            memcpy(column + pair * panel_rows * pair_bytes, from + (r * pairs + pair) * pair_bytes,
                   pair_bytes);
    }
}

size_t gna_matrix_bytes(const IntegerKernels *kernels, const GnaPrimitive *p) {
    if (p->kind != GNA_AFFINE && p->kind != GNA_CONVOLUTION)
        return 0;
    return round_up(p->outputs, kernels->panel_rows) * gna_row_length(p) *
           (p->has_int8_weights ? 1 : 2);
}

Status gna_matrix_pack(GnaMatrix *matrix, const IntegerKernels *kernels, const GnaPrimitive *p,
                       const void *constants, void *panels, Arena *arena, Error *error) {
    const bool is_int8 = p->has_int8_weights;
    const int depth = gna_row_length(p);
    const int64_t rows = round_up(p->outputs, kernels->panel_rows);
    int32_t *norms = ARENA_NEW(arena, int32_t, block_count(depth));
    int32_t *multipliers = is_int8 ? ARENA_NEW(arena, int32_t, rows) : NULL;
    REQUIRE_MEMORY(norms && (multipliers || !is_int8), error);

    const char *weights = (const char *)constants + p->weights.offset;
    if (is_int8) {
        const GnaCompoundBias *biases = (const void *)((const char *)constants + p->biases.offset);
        for (int r = 0; r < p->outputs; r++)
            multipliers[r] = biases[r].multiplier;
        pack_pairs(panels, weights, p->outputs, depth / 2, kernels->panel_rows, 2);
    } else {
        pack_pairs(panels, weights, p->outputs, depth / 2, kernels->panel_rows, 4);
    }
    measure_weights(norms, weights, p->outputs, depth, is_int8);
    *matrix = (GnaMatrix){kernels, depth, is_int8, panels, multipliers, norms, .is_small = true};
    for (int block = 0; block < block_count(depth); block++)
        matrix->is_small &= norms[block] <= SMALL_NORM;
    return OVR_OK;
}

// An odd number of cache lines, so that the columns fall in different sets of the cache.
static int64_t column_step(int depth) {
    return (block_count(depth) | 1) * NORM_BLOCK;
}

static size_t plane_bytes(int depth) {
    return GNA_MOST_BATCH * column_step(depth) * sizeof(int16_t);
}

size_t gna_columns_bytes(int depth) {
    const size_t block_bytes = 2 * sizeof(DepthSpan) + sizeof(int32_t);
    return PLANES * plane_bytes(depth) + round_up(block_count(depth) * block_bytes, CACHE_LINE);
}

GnaColumns gna_columns_in(void *scratch, int depth, int count) {
    DepthSpan *spans = (DepthSpan *)((char *)scratch + PLANES * plane_bytes(depth));
    const GnaColumns columns = {count, column_step(depth), scratch,
                                (int32_t *)(spans + 2 * block_count(depth)), spans};
    // Norms are taken of whole blocks.
    for (int c = 0; depth % NORM_BLOCK && c < count; c++)
        memset(columns.data + c * columns.step + depth, 0,
               (NORM_BLOCK - depth % NORM_BLOCK) * sizeof(int16_t));
    return columns;
}

static int64_t block_bound(const GnaMatrix *matrix, const GnaColumns *columns, int k) {
    const int64_t input_norm = matrix->is_small ? LARGEST_NORM : columns->norms[k / NORM_BLOCK];
    return input_norm * matrix->norms[k / NORM_BLOCK];
}

// The end of the longest span from `begin` that fits, which may be empty.
static int fitting_end(const GnaMatrix *matrix, const GnaColumns *columns, int begin, int end) {
    int64_t bound = 0;
    for (int k = begin; k < end; k += NORM_BLOCK) {
        bound += block_bound(matrix, columns, k);
        if (bound > INT32_MAX)
            return k;
    }
    return end;
}

// Where even one block may not fit, the inputs' two bytes are multiplied apart.
static int split_span(DepthSpan spans[2], const GnaMatrix *matrix, const GnaColumns *columns,
                      int begin, int end) {
    end = (int)min_i64(end, begin + MOST_SPLIT_LENGTH);
    int16_t *high = columns->data + GNA_MOST_BATCH * columns->step;
    int16_t *low = high + GNA_MOST_BATCH * columns->step;
    int k = begin;
    for (; k < end && block_bound(matrix, columns, k) > INT32_MAX; k += NORM_BLOCK) {
        for (int64_t at = k; at < columns->count * columns->step; at += columns->step) {
            int16_t block[NORM_BLOCK]; // a copy, so that compilers see that nothing overlaps
            memcpy(block, columns->data + at, sizeof block);
            for (int i = 0; i < NORM_BLOCK; i++)
                high[at + i] = (int16_t)(block[i] >> 8);
            for (int i = 0; i < NORM_BLOCK; i++)
                low[at + i] = (int16_t)(block[i] & 0xff);
        }
    }
    end = (int)min_i64(k, end);
    spans[0] = (DepthSpan){begin, end - begin, high, 8};
    spans[1] = (DepthSpan){begin, end - begin, low, 0};
    return end;
}

static int plan_spans(const GnaMatrix *matrix, const GnaColumns *columns, int begin, int end) {
    if (!matrix->is_small)
        matrix->kernels->norms(columns->norms + begin / NORM_BLOCK, block_count(end - begin),
                               columns->data + begin, columns->count, columns->step);
    int count = 0;
    while (begin < end) {
        const int stop = fitting_end(matrix, columns, begin, end);
        if (stop > begin) {
            columns->spans[count++] = (DepthSpan){begin, stop - begin, columns->data, 0};
            begin = stop;
        } else {
            begin = split_span(columns->spans + count, matrix, columns, begin, end);
            count += 2;
        }
    }
    return count;
}

int64_t gna_matrix_multiply(const GnaMatrix *matrix, const GnaColumns *columns,
                            GnaProduct product) {
    return matrix->kernels->product(&(Product){
        .weights = matrix->panels,
        .is_int8 = matrix->is_int8,
        .panel_count = product.row_count / matrix->kernels->panel_rows,
        .depth = matrix->depth,
        .multipliers = matrix->multipliers,
        .spans = columns->spans,
        .span_count = plan_spans(matrix, columns, product.begin, product.end),
        .column_count = columns->count,
        .column_step = columns->step,
        .sums = product.sums,
        .wide_sums = product.wide_sums,
        .sum_step = product.row_count,
    });
}
