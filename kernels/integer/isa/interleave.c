// Transposes 8 by 8 int16 at a time. Rows of fewer columns are read and written as if they had 8,
// which is harmless but near the end.
#include "kernels/integer/simd.h"

enum { SIDE = 8 };

typedef int16_t Line __attribute__((vector_size(2 * SIDE)));

TEMPLATE void transpose_lines(Line lines[SIDE]) {
    UNROLLED
    for (int round = 1; round < SIDE; round *= 2) {
        Line zipped[SIDE];
        UNROLLED
        for (int i = 0; i < SIDE / 2; i++) {
            const Line a = lines[i], b = lines[i + SIDE / 2];
            zipped[2 * i] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
            zipped[2 * i + 1] = __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        UNROLLED
        for (int i = 0; i < SIDE; i++) {
            lines[i] = zipped[i];
        }
    }
}

TEMPLATE void transpose_block(int16_t *to, int64_t to_step, int to_lines, const int16_t *from,
                              int64_t from_step, int from_lines) {
    Line lines[SIDE];
    UNROLLED
    for (int i = 0; i < SIDE; i++) {
        memcpy(&lines[i], from + (i < from_lines ? i : 0) * from_step, sizeof(Line));
    }
    transpose_lines(lines);
    UNROLLED
    for (int i = 0; i < SIDE; i++) {
        if (i < to_lines)
            memcpy(to + i * to_step, &lines[i], sizeof(Line));
    }
}

static bool block_fits(int64_t row, int64_t row_count, int column_count) {
    return (row + SIDE - 1) * column_count + SIDE <= row_count * column_count;
}

// From up to 8 long columns to rows that hold one element of each.
void KERNEL(interleave)(int16_t *rows, const int16_t *columns, int64_t column_step, int row_count,
                        int column_count) {
    if (column_count == 1) {
        memcpy(rows, columns, row_count * sizeof *rows);
        return;
    }
    int64_t r = 0;
    for (; block_fits(r, row_count, column_count); r += SIDE)
        transpose_block(rows + r * column_count, column_count, SIDE, columns + r, column_step,
                        column_count);
    for (; r < row_count; r++)
        for (int c = 0; c < column_count; c++)
            rows[r * column_count + c] = columns[c * column_step + r];
}

void KERNEL(deinterleave)(int16_t *columns, int64_t column_step, const int16_t *rows, int row_count,
                          int column_count) {
    if (column_count == 1) {
        memcpy(columns, rows, row_count * sizeof *rows);
        return;
    }
    int64_t r = 0;
    for (; block_fits(r, row_count, column_count); r += SIDE)
        transpose_block(columns + r, column_step, column_count, rows + r * column_count,
                        column_count, SIDE);
    for (; r < row_count; r++)
        for (int c = 0; c < column_count; c++)
            columns[c * column_step + r] = rows[r * column_count + c];
}
