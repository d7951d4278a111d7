// An image's patches unfolded into the columns of a matrix, which makes a convolution a product.
#pragma once

#include "ops/convolution.h"
#include "ops/matrix.h"

// The patches of one group of one image, for some consecutive window positions: a row for each
// channel and tap, and a column for each position.
typedef struct Patches {
    Window window;
    int64_t channels, rows, positions;
    int64_t first, count; // the positions held
    int64_t capacity;
    Tensor columns; // [rows, capacity]
} Patches;

// In all of these, `group` counts through the groups of all images, and tensors come from matrix.h.
typedef void PatchSource(Patches *patches, int64_t group, const void *context);

// Adds what the window sees of the images to the columns.
void patches_unfold(Patches *patches, const Tensor *images, int64_t group);
// Fills output 0 with each group's weights times the columns that `source` fills.
Status patches_convolve(OpCall *call, const ConvGeometry *geometry, const Tensor *weights,
                        PatchSource *source, const void *context);
// Fills output 0 by the transpose of the convolution that would take it to `images`.
Status patches_deconvolve(OpCall *call, const ConvGeometry *geometry, const Tensor *weights,
                          const Tensor *images);
