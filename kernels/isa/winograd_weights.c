// The transform of the weights.
#include "kernels/winograd.h"

// The polynomial with the coefficients g, at one of the points.
TEMPLATE Vec transform_weight(Vec g0, Vec g1, Vec g2, int point) {
    if (point == 0 || point == 5)
        return point == 0 ? g0 : g2;
    const float x = point <= 2 ? A : B;
    return plus_times(plus_times(g0, x * x, g2), point % 2 ? x : -x, g1);
}

// The six points of one row, from the nine taps that start at `index` and lie `step` apart.
TEMPLATE void transform_taps(Panel weights, int64_t index, int64_t step, int row, Vec *points) {
    Vec g[3];
    UNROLLED
    for (int x = 0; x < 3; x++) {
        g[x] = transform_weight(
            vec_load_panel(weights.data, index + x * step, weights.is_half),
            vec_load_panel(weights.data, index + (3 + x) * step, weights.is_half),
            vec_load_panel(weights.data, index + (6 + x) * step, weights.is_half), row);
    }
    UNROLLED
    for (int x = 0; x < WINOGRAD_INPUT; x++) {
        points[x] = transform_weight(g[0], g[1], g[2], x);
    }
}

TEMPLATE void transform_weight_row(float *points, int64_t point_step, Panel weights, int depth,
                                   int64_t width, int row) {
    for (int64_t k = 0; k < depth; k++) {
        for (int64_t column = 0; column < width; column += LANES) {
            Vec values[WINOGRAD_INPUT];
            transform_taps(weights, 9 * k * width + column, width, row, values);
            UNROLLED
            for (int x = 0; x < WINOGRAD_INPUT; x++) {
                vec_store(points + x * point_step + k * width + column, values[x]);
            }
        }
    }
}

// Turns a panel with nine rows for each of `depth` channels into six panels of `depth` rows: those
// of points 6 * row to 6 * row + 5.
void KERNEL(winograd_weights)(float *points, int64_t point_step, Panel weights, int depth,
                              int columns, int row) {
    const int64_t width = vectors_for(columns) * LANES;
    UNROLLED
    for (int known = 0; known < WINOGRAD_INPUT; known++) {
        if (known == row && weights.is_half)
            transform_weight_row(points, point_step, (Panel){weights.data, true}, depth, width,
                                 known);
        else if (known == row)
            transform_weight_row(points, point_step, (Panel){weights.data, false}, depth, width,
                                 known);
    }
}

// The same for lines, from three rows for each channel.
void KERNEL(winograd_line_weights)(float *points, int64_t point_step, Panel weights, int depth,
                                   int columns) {
    const int64_t width = vectors_for(columns) * LANES;
    for (int64_t k = 0; k < depth; k++) {
        for (int64_t column = 0; column < width; column += LANES) {
            Vec g[3];
            UNROLLED
            for (int tap = 0; tap < 3; tap++)
                g[tap] =
                    vec_load_panel(weights.data, (3 * k + tap) * width + column, weights.is_half);
            UNROLLED
            for (int x = 0; x < WINOGRAD_INPUT; x++)
                vec_store(points + x * point_step + k * width + column,
                          transform_weight(g[0], g[1], g[2], x));
        }
    }
}

typedef struct {
    const float *a;
    float *c;
    int64_t a_point_step, c_point_step, c_tile_step;
    Panel weights;
    int64_t width;
    const char *upcoming;
    size_t pace;
} FewTiles;

// One vector of columns, at the six points of one row.
TEMPLATE void multiply_few(const GemmBlock *block, FewTiles few, int row) {
    Vec sums[WINOGRAD_INPUT][FEW_TILES];
    UNROLLED
    for (int i = 0; i < WINOGRAD_INPUT * FEW_TILES; i++) {
        const float *c = few.c + i / FEW_TILES * few.c_point_step + i % FEW_TILES * few.c_tile_step;
        sums[i / FEW_TILES][i % FEW_TILES] = block->accumulates ? vec_load(c) : vec_zero();
    }
    for (int64_t k = 0; k < block->depth; k++, few.upcoming += few.pace) {
        __builtin_prefetch(few.upcoming, 0, 2);
        Vec weights[WINOGRAD_INPUT];
        transform_taps(few.weights, 9 * k * few.width, few.width, row, weights);
        UNROLLED
        for (int x = 0; x < WINOGRAD_INPUT; x++) {
            UNROLLED
            for (int t = 0; t < FEW_TILES; t++)
                sums[x][t] =
                    vec_fma(vec_splat(few.a[x * few.a_point_step + t * WINOGRAD_DEPTH + k]),
                            weights[x], sums[x][t]);
        }
    }
    UNROLLED
    for (int i = 0; i < WINOGRAD_INPUT * FEW_TILES; i++)
        vec_store(few.c + i / FEW_TILES * few.c_point_step + i % FEW_TILES * few.c_tile_step,
                  sums[i / FEW_TILES][i % FEW_TILES]);
}

TEMPLATE void multiply_few_panel(const GemmBlock *block, FewTiles few, bool is_half) {
    for (int column = 0; column < few.width; column += LANES) {
        UNROLLED
        for (int row = 0; row < WINOGRAD_INPUT; row++) {
            FewTiles part = few;
            part.a += row * WINOGRAD_INPUT * few.a_point_step;
            part.c += row * WINOGRAD_INPUT * few.c_point_step + column;
            part.weights =
                (Panel){(const char *)block->b.data + column * (is_half ? 2 : 4), is_half};
            multiply_few(block, part, row);
            few.upcoming += few.pace * block->depth;
        }
    }
}

// For very few tiles, storing the transformed weights takes longer than using them. This multiplies
// them in registers instead, for Kernels.few_tiles tiles and one panel. The block is the first
// point's, with the untransformed weights; its rows lie WINOGRAD_DEPTH apart in A, and evenly in C.
void KERNEL(winograd_few)(const GemmBlock *block, int64_t a_point_step, int64_t c_point_step,
                          int64_t c_tile_step) {
    if (FEW_TILES < 4) // the table does not offer it
        return;
    const int vectors = vectors_for(block->columns);
    const FewTiles few = {block->a,
                          block->c,
                          a_point_step,
                          c_point_step,
                          c_tile_step,
                          .width = vectors * LANES,
                          .upcoming = block->upcoming,
                          .pace =
                              block->upcoming_bytes / (vectors * WINOGRAD_INPUT * block->depth)};
    if (block->b.is_half)
        multiply_few_panel(block, few, true);
    else
        multiply_few_panel(block, few, false);
}
