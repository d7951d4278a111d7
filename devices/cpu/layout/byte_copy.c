// Memory limits these, so the vectors that every processor has will do.
#include "devices/cpu/layout/byte_copy.h"

#include "core/tensor.h"

#include <string.h>

typedef uint8_t Line __attribute__((vector_size(BYTE_SQUARE)));

// The last piece may overlap the one before.
static inline void copy_in_pieces(uint8_t *to, const uint8_t *from, int64_t count, int64_t piece) {
    for (int64_t i = 0; i < count - piece; i += piece)
        memcpy(to + i, from + i, piece);
    memcpy(to + count - piece, from + count - piece, piece);
}

void copy_bytes(ByteRows to, const uint8_t *from, int64_t from_step, bool repeats, Extent extent) {
    enum { LONG_ROW = 256 }; // is worth a call
    const int64_t count = extent.columns;
    for (int64_t row = 0; row < extent.rows; row++) {
        uint8_t *target = to.data + row * to.step;
        const uint8_t *source = from + row * from_step;
        if (repeats)
            memset(target, *source, count);
        else if (count >= BYTE_SQUARE && count < LONG_ROW)
            copy_in_pieces(target, source, count, BYTE_SQUARE);
        else
            memcpy(target, source, count);
    }
}

static void transpose_square(uint8_t *to, int64_t to_step, const uint8_t *from, int64_t from_step) {
    enum { HALF = BYTE_SQUARE / 2 };
    Line lines[BYTE_SQUARE];
    for (int i = 0; i < BYTE_SQUARE; i++)
        memcpy(&lines[i], from + i * from_step, sizeof(Line));
    for (int round = 1; round < BYTE_SQUARE; round *= 2) {
        Line zipped[BYTE_SQUARE];
#pragma GCC unroll 8
        for (int64_t i = 0; i < HALF; i++) {
            const Line a = lines[i], b = lines[i + HALF];
            zipped[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                                    6, 22, 7, 23);
            zipped[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                                        13, 29, 14, 30, 15, 31);
        }
        memcpy(lines, zipped, sizeof lines);
    }
    for (int i = 0; i < BYTE_SQUARE; i++)
        memcpy(to + i * to_step, &lines[i], sizeof(Line));
}

void transpose_bytes(ByteRows to, const uint8_t *from, int64_t from_step, Extent extent) {
    if (extent.rows < BYTE_SQUARE || extent.columns < BYTE_SQUARE) {
        for (int64_t row = 0; row < extent.rows; row++)
            for (int64_t column = 0; column < extent.columns; column++)
                to.data[row * to.step + column] = from[column * from_step + row];
        return;
    }
    // The last squares overlap those before.
    for (int64_t top = 0; top < extent.rows; top += BYTE_SQUARE) {
        const int64_t row = min_i64(top, extent.rows - BYTE_SQUARE);
        for (int64_t left = 0; left < extent.columns; left += BYTE_SQUARE) {
            const int64_t column = min_i64(left, extent.columns - BYTE_SQUARE);
            transpose_square(to.data + row * to.step + column, to.step,
                             from + column * from_step + row, from_step);
        }
    }
}

void pick_bytes(ByteRows to, const uint8_t *from, int64_t from_step, const int64_t *picks,
                Extent extent) {
    for (int64_t row = 0; row < extent.rows; row++) {
        uint8_t *target = to.data + row * to.step;
        const uint8_t *source = from + row * from_step;
#pragma GCC unroll 8
        for (int64_t i = 0; i < extent.columns; i++)
            target[i] = source[picks[i]];
    }
}
