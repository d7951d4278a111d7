// 3x3 convolution by Winograd's F(4x4, 3x3), and three taps along one axis by F(4, 3).
//
// A task takes a block of tiles and a few panels of output channels through all three transforms in
// its own cache. It transforms the weights as it goes: that costs about as much as three more
// tiles, where keeping them transformed would take eight times the memory of f16 and the time to
// read it.
//
// In three dimensions, the taps along the depth count as further input channels.
#pragma once

#include "devices/cpu/convolution/convolution.h"

enum {
    MOST_SQUARES = 40, // more would not leave the three transforms in L2
    MOST_TILES = 96,   // if they are lines
    GROUP_COLUMNS = WIDEST_PANEL,
};
typedef struct WinogradArgs {
    const Kernels *kernels;
    Window window;
    Ref input;
    Strides input_strides, output_strides;
    StepWeights weights;
    StepOutput to;
    const int32_t *a_columns;
    int64_t groups, channels; // the input's, in each group
    bool are_lines;
    int row_axis, column_axis; // of a tile; a line lies along the second
    Shape tiles;               // along the batch and the window's axes
    int64_t tile_count;
    int64_t tile_blocks, column_groups; // the latter of all groups together
    int64_t depth_block;
    bool tiles_are_outer;
    // In scratch memory, from one point to the next.
    int64_t input_point_step, product_point_step, weight_point_step;
} WinogradArgs;

StepFunction run_winograd;

static inline int tile_points(const WinogradArgs *args) {
    return args->are_lines ? WINOGRAD_INPUT : WINOGRAD_POINTS;
}

static inline int tile_taps(const WinogradArgs *args) {
    return args->are_lines ? 3 : 9;
}

static inline int most_tiles(const WinogradArgs *args) {
    return args->are_lines ? MOST_TILES : MOST_SQUARES;
}

static inline bool is_transformed(const WinogradArgs *args, int axis) {
    return axis == args->column_axis || (axis == args->row_axis && !args->are_lines);
}
