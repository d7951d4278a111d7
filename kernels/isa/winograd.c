// The transforms of the input and of the output.
#include "kernels/winograd.h"

#include "kernels/epilogue.h"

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

TEMPLATE void gather_row(const WinogradBlock *block, const float *points, Vec *transformed) {
    Vec values[WINOGRAD_INPUT];
    UNROLLED
    for (int x = 0; x < WINOGRAD_INPUT; x++)
        values[x] = vec_load(points + x * block->point_step);
    transform_output(values, transformed);
}

// Of a tile's four pixels along one axis, the first `inside` are written.
TEMPLATE void write_four(const WinogradBlock *block, const Finish *finish, const float *residual,
                         Vec *pixels, int64_t offset, int64_t step, int inside, int count) {
    finish_scale(finish, 1, pixels, WINOGRAD_OUTPUT);
    if (residual) {
        UNROLLED
        for (int i = 0; i < WINOGRAD_OUTPUT; i++)
            if (i < inside)
                pixels[i] += vec_load_n(residual + offset + i * step, count);
    }
    finish_activate(finish, 1, pixels, WINOGRAD_OUTPUT);
    UNROLLED
    for (int i = 0; i < WINOGRAD_OUTPUT; i++)
        if (i < inside)
            vec_store_n(block->image + offset + i * step, pixels[i], count);
}

TEMPLATE void write_line(const WinogradBlock *block, const WinogradTile *tile, int channel,
                         const float *points, const Epilogue *epilogue) {
    const int count = block->channels - channel;
    const Finish finish = finish_load(epilogue, channel, count);
    Vec pixels[WINOGRAD_OUTPUT];
    gather_row(block, points, pixels);
    write_four(block, &finish, epilogue->residual, pixels, tile->offset + channel,
               block->pixel_step, tile->column_end, count);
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
        if (x < tile->column_end)
            write_four(block, &finish, epilogue->residual, pixels,
                       tile->offset + x * block->pixel_step + channel, block->row_step,
                       tile->row_end, count);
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
