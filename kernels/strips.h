// A constant matrix in the form in which it stays compressed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    STRIP_VECTORS = 2, // across a strip
    STRIP_STEP = 8,    // rows that the kernels take at once
    TABLE_ENTRIES = 16,
};

typedef enum Coding {
    CODING_F32,
    CODING_F16,
    CODING_BF16,
    CODING_TABLE,   // table[code] * scale, with codes of four bits
    CODING_NIBBLES, // (code - zero point) * scale, with unsigned codes
    CODING_BYTES,
} Coding;

// The matrix is cut into strips of columns, and each strip into groups of rows. Everything lies in
// the order in which a product reads it. A group of codes starts with a row of scales, and then one
// of bytes for the zero points if they differ. Rows of f32 and f16 are plain. In the other codings
// each column has 32-bit words, which hold the codes of consecutive rows from the low bits up.
typedef struct Strips {
    const char *data;
    int64_t column_bytes;            // the strip of column c starts c times this far on
    int64_t group_count, group_rows; // a whole number of steps
    Coding coding;
    bool has_half_scales; // f16, not f32
    bool has_zero_points;
    uint8_t zero_point; // if there is only one
    float table[TABLE_ENTRIES];
} Strips;

static inline int coding_bits(Coding coding) {
    return coding == CODING_F32 ? 32 : coding <= CODING_BF16 ? 16 : coding == CODING_BYTES ? 8 : 4;
}

static inline bool coding_has_scales(Coding coding) {
    return coding >= CODING_TABLE;
}

static inline int strips_scale_bytes(const Strips *strips) {
    return strips->has_half_scales ? 2 : 4;
}

// Of one column of one group. A lone group can afford padding, which keeps its words aligned.
static inline int strips_header_bytes(const Strips *strips) {
    const int zero_point_bytes = !strips->has_zero_points ? 0 : strips->group_count == 1 ? 2 : 1;
    return coding_has_scales(strips->coding) ? strips_scale_bytes(strips) + zero_point_bytes : 0;
}

// Some steps of the vector of columns that starts at `column`.
typedef struct Decoding {
    int64_t column;
    int64_t first_step, step_count;
    float *to;
    int64_t row_step;
    // If not NULL, the weights are divided by these and stored as pairs. See pair_rows.
    const float *pair_scales;
} Decoding;
