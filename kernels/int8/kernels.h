// The kernels for codes (see ops/codes.h), as one table for each way to multiply bytes. Every table
// gives the same bits.
#pragma once

#include "int8_kernels.inc"
#include "kernels/kernels.h"

// Products take codes and weights in fours, each of which fills the place of one float.
enum { QUAD = 4 };
// The kernels that take a GemmBlock may read this many bytes from where a code of A lies.
enum { CODE_SLACK = 64 };

// x * scale + shift + y * y_scale, clamped. The factors are given by column.
typedef struct Rescaling {
    const float *scale, *shift, *y_scale;
    bool repeats; // the first factors serve all columns
    float low, high;
} Rescaling;

typedef enum ItemType { ITEM_CODE, ITEM_SUM, ITEM_FLOAT } ItemType; // u8, i32 and f32

// Row r starts at item offsets[r].
typedef struct ItemRows {
    void *data;
    const int64_t *offsets;
    ItemType type;
} ItemRows;

// The offsets of a GemmBlock then count items, of which A holds codes.
typedef struct CodeBlock {
    GemmBlock product;
    const int32_t *starts; // what the sums start from, laid out like a row of B
    // If not NULL, C gets codes and not sums. It has no y, and must give numbers that fit in i32.
    const Rescaling *rescaling;
} CodeBlock;

typedef void CodeKernel(const CodeBlock *block);

typedef struct Int8Kernels {
    const char *isa;
    const char *float_isa; // the table of kernels/kernels.h that it goes with
    int lanes, panel_width, tile_rows;
    // Each pair of weights in a quad must be small enough to keep its products within 16 bits: two
    // of one sign may add up to this much.
    int pair_limit;
    int code_offset; // is taken off each code before it is multiplied
    FOR_EACH_INT8_KERNEL(KERNEL_MEMBER)
} Int8Kernels;

// Interleaving works within 16 bytes at a time, which scatters the channels over four vectors.
static inline int depthwise_place(int lanes, int channel) {
    return channel / 4 % 4 * lanes + channel / 16 * 4 + channel % 4;
}

// The fastest table that this processor runs, of those up to the instruction set `cap`, which may
// be NULL or empty. NULL if this build has no such instruction set.
const Int8Kernels *int8_kernels_up_to(const char *cap);
// The tables built for this architecture, the fastest first, then NULL.
const Int8Kernels *int8_kernels_at(int index);
bool int8_kernels_can_run(const Int8Kernels *kernels);
