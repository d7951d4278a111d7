// The SIMD micro-kernels, as one table for each instruction set.
//
// Kernels work on pointers, sizes and steps, which count elements. They do not allocate or fail,
// need no alignment, and touch nothing beyond the sizes given unless they say so.
//
// Each function KERNEL(name) of kernels/isa is a kernel, and is described there. The build finds
// it, and it becomes the table's member `name`. The headers hold the types of the arguments.
#pragma once

#include "float_kernels.inc"
#include "kernels/rows.h"
#include "kernels/strips.h"
#include "kernels/tables.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WIDEST_PANEL = 64 };

// ---- Products ----

// activation(sum * scale + shift + residual), with scale, shift and slopes given by column.
typedef struct Epilogue {
    const float *scale, *shift; // each may be NULL
    const float *residual;      // laid out like the output, or NULL
    const float *slopes;        // if not NULL, a PRelu stands in for the activation
    Activation activation;
} Epilogue;

// Up to `panel_width` columns of a matrix, row after row, each padded to whole vectors.
typedef struct Panel {
    const void *data;
    bool is_half; // f16, not f32
} Panel;

// C = A * B, for one panel of B. A(m, k) is a[a_rows[m] + a_columns[k]], which describes a matrix
// in any layout and the patches of any convolution alike. Each sum runs over k in order.
typedef struct GemmBlock {
    int64_t rows, depth;
    int columns;
    const float *a;
    const int64_t *a_rows;
    const int32_t *a_columns;
    Panel b;
    float *c;
    const int64_t *c_rows;
    bool accumulates;         // the sums start from what C holds
    const Epilogue *epilogue; // or NULL
    bool c_is_cold;           // likely not in this core's cache, so worth prefetching
    const char *upcoming;     // memory to bring into the cache meanwhile
    size_t upcoming_bytes;
} GemmBlock;

enum { ROW_GEMM_VECTORS = 8 }; // that row_gemm takes at once
enum { NARROW_COLUMNS = 4 };   // the most that narrow_gemm takes

enum { FOLDED_HALVES = 5 }; // of a vector: the most columns that folded_gemm takes

// Where folded_gemm wants a weight, in a B of so many halves. Each two rows take a vector for each
// half. A column's two products come to lie in the same lane of one vector and in the neighbouring
// lane of the next, or of the upper half if the vector is the last.
static inline int64_t folded_place(int lanes, int halves, int64_t k, int column) {
    const int vector = column / lanes * 2;
    const bool is_straight = k % 2 == column % 2;
    const int other = (vector + 1 < halves ? lanes : lanes / 2) + (column % lanes ^ 1);
    return (k / 2 * halves + vector) * lanes + (is_straight ? column % lanes : other);
}

// What `pair_rows` scales a row's length to.
// By the Cauchy-Schwarz inequality, the product of two vectors of length 46340 fits in 32 bits.
// Rounding moves each element by up to a half, and the length itself is rounded too.
static inline float pair_length(int64_t count) {
    return 0.999F * 46340 - __builtin_sqrtf((float)count) / 2;
}

// A value counts as `above` if it is above the limit, and else as `below`. Each has an entry for
// every column, and then zeros up to a multiple of 32.
typedef struct Thresholds {
    const float *limits, *below, *above;
} Thresholds;

// Outputs are computed in runs of seven where that takes no more runs than eight would.
static inline int depthwise_run(int64_t width) {
    return width % 7 == 0 || (width + 6) / 7 == (width + 7) / 8 ? 7 : 8;
}

// Some channels of a depthwise convolution. What lies outside the input is zeros.
typedef struct DepthwiseBlock {
    int64_t height, width; // of the output
    int channels;
    const float *input;
    int64_t input_height, input_width, input_row_step, input_pixel_step;
    int64_t wrapped_line, ring_lines; // from the first on, lines lie so many places earlier
    int64_t origin[2];                // of the first output's first tap, in the input
    const float *weights;             // a row for each tap, padded to whole vectors
    int64_t weight_step;
    int64_t kernel[2], stride[2], dilation[2];
    float *output;
    int64_t output_row_step, output_pixel_step;
    bool output_is_cold;
    const Epilogue *epilogue;
} DepthwiseBlock;

// One line of outputs and one panel of channels, of a convolution whose groups have as many inputs
// as outputs, and a size that divides the number of lanes. The input needs no padding.
enum { GROUPED_TAPS = 3 }; // along a line, and at most across
typedef struct GroupedLine {
    int64_t width; // of the output
    int channels, group_size;
    int stride; // 1 or 2
    int64_t padding, input_width;
    int64_t rows;       // of the kernel that fall inside the input
    int64_t taps;       // of the whole kernel
    const float *input; // from the first of those rows on, as are the weights
    int64_t input_row_step, input_pixel_step;
    const float *weights; // a panel with a row for each input of a group and each tap
    float *output;
    int64_t output_pixel_step;
    const Epilogue *epilogue;
} GroupedLine;

// ---- Winograd's F(4x4, 3x3): 36 products give 16 outputs, for which the direct way needs 144 ----

// Along one axis alone, a tile is a line, and 6 products do the work of 12.
enum { WINOGRAD_OUTPUT = 4, WINOGRAD_INPUT = 6, WINOGRAD_POINTS = 36 };

// Pixels of one image whose channels are adjacent. Rows and columns outside [begin, end) are zeros
// when read and are not written.
typedef struct WinogradTile {
    int64_t offset; // of pixel (0, 0), which may itself lie outside
    int row_begin, row_end, column_begin, column_end;
} WinogradTile;

// The transformed values of tile t at point p start at points[p * point_step + t * tile_step].
typedef struct WinogradBlock {
    float *image;
    int64_t row_step, pixel_step;
    const WinogradTile *tiles;
    int tile_count;
    int channels;
    float *points; // padded to whole vectors
    int64_t point_step, tile_step;
    bool are_lines; // the tiles have one row
} WinogradBlock;

enum { WINOGRAD_DEPTH = 64 }; // from one row of A to the next, in winograd_few

// ---- Attention ----

// One more block of an online softmax down each column of a panel. The scores become weights that
// are not yet divided by `sums`, and what has been summed so far is scaled to match them.
typedef struct SoftmaxColumns {
    int columns;
    float *scores; // a panel
    int64_t score_rows;
    float *maxima, *sums; // a row each, starting as -FLT_MAX and 0
    float *totals;        // a panel
    int64_t total_rows;
} SoftmaxColumns;

// ---- Attention for a few queries ----

// The sums of an online softmax, which start as zeros but for `largest`.
typedef struct Attended {
    float largest;               // of the scores; -FLT_MAX at first
    float sum;                   // of the weights, each e^(score - largest)
    _Alignas(64) float totals[]; // of the weighted values, padded to whole vectors
} Attended;

enum { ATTEND_QUERIES = 4, ATTEND_KEYS = 64 }; // at most

typedef struct AttendBlock {
    int query_count;
    const float *queries[ATTEND_QUERIES];
    const float *masks[ATTEND_QUERIES]; // to add to the scores; each may be NULL
    Attended *states[ATTEND_QUERIES];
    float scale;
    Source keys, values;
    int64_t count, depth, value_depth;
    const float *upcoming_keys; // as many again, to bring into the cache meanwhile
} AttendBlock;

typedef struct Kernels {
    const char *isa;
    int lanes;       // floats in a vector
    int panel_width; // columns in a full panel
    int tile_rows;   // that the GEMM takes at once for a full panel
    int few_tiles;   // or 0, if there are too few registers for winograd_few to pay
    bool has_folds;  // so that folded_gemm may be used
    bool has_pairs;  // see kernels_can_pair
    FOR_EACH_FLOAT_KERNEL(KERNEL_MEMBER)
} Kernels;

// The tables built for this architecture, the fastest first, then NULL.
const Kernels *kernels_at(int index);
bool kernels_can_run(const Kernels *kernels);
// Whether `pair_rows` and `paired_gemm` may be used.
bool kernels_can_pair(const Kernels *kernels);
// Whether widening f16 inside the GEMM leaves the multipliers free on this processor.
bool kernels_widen_for_free(void);
