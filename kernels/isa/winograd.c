// The three transforms of F(4x4, 3x3), at the points 0, +A, -A, +B, -B and infinity.
//
// These A and B keep the rounding error several times lower than the usual 1 and 2. The Lagrange
// denominators, which belong to the weights, are applied to the output instead: weights are
// transformed at every use, so that they can stay as small as they are stored.
#include "kernels/epilogue.h"

static const float A = 0.625F;
static const float B = 1.5F;

TEMPLATE Vec plus_times(Vec base, float factor, Vec x) {
    return vec_fma(vec_splat(factor), x, base);
}

TEMPLATE void transform_input(const Vec *d, Vec *points) {
    const Vec even_a = plus_times(d[4], -B * B, d[2]);
    const Vec odd_a = plus_times(d[3], -B * B, d[1]);
    const Vec even_b = plus_times(d[4], -A * A, d[2]);
    const Vec odd_b = plus_times(d[3], -A * A, d[1]);
    points[0] = plus_times(plus_times(d[4], -(A * A + B * B), d[2]), A * A * B * B, d[0]);
    points[1] = plus_times(even_a, A, odd_a);
    points[2] = plus_times(even_a, -A, odd_a);
    points[3] = plus_times(even_b, B, odd_b);
    points[4] = plus_times(even_b, -B, odd_b);
    points[5] = plus_times(plus_times(d[5], -(A * A + B * B), d[3]), A * A * B * B, d[1]);
}

// The polynomial with the coefficients g, at one of the points.
TEMPLATE Vec transform_weight(Vec g0, Vec g1, Vec g2, int point) {
    if (point == 0 || point == 5)
        return point == 0 ? g0 : g2;
    const float x = point <= 2 ? A : B;
    return plus_times(plus_times(g0, x * x, g2), point % 2 ? x : -x, g1);
}

TEMPLATE void transform_output(const Vec *m, Vec *y) {
    const float at_zero = 1 / (A * A * B * B);
    const float at_a = 1 / (2 * A * A * (A * A - B * B));
    const float at_b = 1 / (2 * B * B * (B * B - A * A));
    const Vec even_a = m[1] + m[2];
    const Vec odd_a = m[1] - m[2];
    const Vec even_b = m[3] + m[4];
    const Vec odd_b = m[3] - m[4];
    y[0] = plus_times(plus_times(m[0] * at_zero, at_a, even_a), at_b, even_b);
    y[1] = plus_times(odd_a * (at_a * A), at_b * B, odd_b);
    y[2] = plus_times(even_a * (at_a * A * A), at_b * B * B, even_b);
    y[3] = plus_times(plus_times(m[5], at_a * A * A * A, odd_a), at_b * B * B * B, odd_b);
}

TEMPLATE bool has_row(const WinogradTile *tile, int row) {
    return row >= tile->row_begin && row < tile->row_end;
}

TEMPLATE bool has_column(const WinogradTile *tile, int column) {
    return column >= tile->column_begin && column < tile->column_end;
}

TEMPLATE void read_row(const WinogradBlock *block, const WinogradTile *tile, int y, int channel,
                       bool is_whole, Vec *transformed) {
    const int count = is_whole ? LANES : block->channels - channel;
    const int64_t offset = tile->offset + y * block->row_step + channel;
    Vec pixels[WINOGRAD_INPUT];
    UNROLLED
    for (int x = 0; x < WINOGRAD_INPUT; x++) {
        pixels[x] = is_whole || (has_row(tile, y) && has_column(tile, x))
                        ? vec_load_n(block->image + (offset + x * block->pixel_step), count)
                        : vec_zero();
    }
    transform_input(pixels, transformed);
}

TEMPLATE void read_line(const WinogradBlock *block, const WinogradTile *tile, int channel,
                        float *points, bool is_whole) {
    Vec values[WINOGRAD_INPUT];
    read_row(block, tile, 0, channel, is_whole, values);
    UNROLLED
    for (int x = 0; x < WINOGRAD_INPUT; x++)
        vec_store(points + x * block->point_step, values[x]);
}

TEMPLATE void read_square(const WinogradBlock *block, const WinogradTile *tile, int channel,
                          float *points, bool is_whole) {
    Vec rows[WINOGRAD_INPUT][WINOGRAD_INPUT];
    for (int y = 0; y < WINOGRAD_INPUT; y++)
        read_row(block, tile, y, channel, is_whole, rows[y]);
    for (int x = 0; x < WINOGRAD_INPUT; x++) {
        const Vec column[] = {rows[0][x], rows[1][x], rows[2][x],
                              rows[3][x], rows[4][x], rows[5][x]};
        Vec values[WINOGRAD_INPUT];
        transform_input(column, values);
        UNROLLED
        for (int y = 0; y < WINOGRAD_INPUT; y++) {
            vec_store(points + (y * WINOGRAD_INPUT + x) * block->point_step, values[y]);
        }
    }
}

TEMPLATE void prefetch_outputs(const WinogradBlock *block, const WinogradTile *tile) {
    for (int y = tile->row_begin; y < tile->row_end; y++) {
        for (int x = tile->column_begin; x < tile->column_end; x++) {
            const float *pixel =
                block->image + (tile->offset + y * block->row_step + x * block->pixel_step);
            prefetch_for_writing(pixel, block->channels);
        }
    }
}

TEMPLATE void read_tiles(const WinogradBlock *shared, bool are_lines) {
    const WinogradBlock block = *shared;
    for (int t = 0; t < block.tile_count; t++) {
        const WinogradTile tile = block.tiles[t];
        const bool is_inside = tile.row_end - tile.row_begin == (are_lines ? 1 : WINOGRAD_INPUT) &&
                               tile.column_end - tile.column_begin == WINOGRAD_INPUT;
        for (int channel = 0; channel < block.channels; channel += LANES) {
            float *points = block.points + t * block.tile_step + channel;
            const bool is_whole = is_inside && channel + LANES <= block.channels;
            if (are_lines && is_whole)
                read_line(&block, &tile, channel, points, true);
            else if (are_lines)
                read_line(&block, &tile, channel, points, false);
            else if (is_whole)
                read_square(&block, &tile, channel, points, true);
            else
                read_square(&block, &tile, channel, points, false);
        }
    }
}

void KERNEL(winograd_input)(const WinogradBlock *block) {
    if (block->are_lines)
        read_tiles(block, true);
    else
        read_tiles(block, false);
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

TEMPLATE void gather_row(const WinogradBlock *block, const float *points, Vec *transformed) {
    Vec values[WINOGRAD_INPUT];
    UNROLLED
    for (int x = 0; x < WINOGRAD_INPUT; x++)
        values[x] = vec_load(points + x * block->point_step);
    transform_output(values, transformed);
}

TEMPLATE void write_line(const WinogradBlock *block, const WinogradTile *tile, int channel,
                         const float *points, const Epilogue *epilogue) {
    const int count = block->channels - channel;
    const Finish finish = finish_load(epilogue, channel, count);
    Vec pixels[WINOGRAD_OUTPUT];
    gather_row(block, points, pixels);
    UNROLLED
    for (int x = 0; x < WINOGRAD_OUTPUT; x++)
        if (x < tile->column_end)
            finish_store(&finish, pixels[x], block->image, epilogue->residual,
                         tile->offset + x * block->pixel_step + channel, count);
}

TEMPLATE void write_square(const WinogradBlock *block, const WinogradTile *tile, int channel,
                           const float *points, const Epilogue *epilogue) {
    Vec rows[WINOGRAD_INPUT][WINOGRAD_OUTPUT];
    UNROLLED
    for (int y = 0; y < WINOGRAD_INPUT; y++, points += WINOGRAD_INPUT * block->point_step)
        gather_row(block, points, rows[y]);
    const int count = block->channels - channel;
    const Finish finish = finish_load(epilogue, channel, count);
    UNROLLED
    for (int x = 0; x < WINOGRAD_OUTPUT; x++) {
        const Vec column[] = {rows[0][x], rows[1][x], rows[2][x],
                              rows[3][x], rows[4][x], rows[5][x]};
        Vec pixels[WINOGRAD_OUTPUT];
        transform_output(column, pixels);
        UNROLLED
        for (int y = 0; y < WINOGRAD_OUTPUT; y++) {
            if (y < tile->row_end && x < tile->column_end)
                finish_store(&finish, pixels[y], block->image, epilogue->residual,
                             tile->offset + y * block->row_step + x * block->pixel_step + channel,
                             count);
        }
    }
}

void KERNEL(winograd_output)(const WinogradBlock *shared, const Epilogue *shared_epilogue) {
    const WinogradBlock block = *shared; // copies that no store can alias
    const Epilogue epilogue = *shared_epilogue;
    for (int t = 0; t < block.tile_count; t++) {
        const WinogradTile tile = block.tiles[t];
        if (t + 1 < block.tile_count)
            prefetch_outputs(&block, &block.tiles[t + 1]);
        for (int channel = 0; channel < block.channels; channel += LANES) {
            const float *points = block.points + t * block.tile_step + channel;
            if (block.are_lines)
                write_line(&block, &tile, channel, points, &epilogue);
            else
                write_square(&block, &tile, channel, points, &epilogue);
        }
        for (int y = 0; epilogue_has_second_pass(&epilogue) && y < tile.row_end; y++)
            epilogue_second_pass(
                &epilogue,
                (Target){block.image + tile.offset + y * block.row_step, block.pixel_step},
                (Extent){tile.column_end, block.channels});
    }
}
