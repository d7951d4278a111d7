// The ways to run a convolution. Each writes channels-last.
#pragma once

#include "devices/cpu/convolution/bands.h"
#include "devices/cpu/product/gemm.h"
#include "ops/convolution.h"

typedef struct Convolution {
    const Node *node;
    ConvGeometry geometry;
    Fusion fusion;
} Convolution;

// False if the node is not a convolution in f32.
bool convolution_describe(Planner *planner, const Node *node, Convolution *convolution);
// Room for the output, whose views are volumes.
Destination convolution_destination(Planner *planner, const Convolution *convolution);
// Places the output, in the node's own rank again.
void convolution_finish(Planner *planner, Destination *to);
double convolution_flops(const ConvGeometry *geometry);

// Floats to leave after each pixel. Each channel visits all the taps, whose cache lines must not
// all fall into a few sets.
static inline int64_t patch_gap(int64_t channels, int64_t taps) {
    enum { CONFLICTING_STRIDE = 128 };
    return taps > 1 && channels % CONFLICTING_STRIDE == 0 ? LINE_FLOATS : 0;
}

// The input as a volume that the GEMM can read patches from, with zeros in any padding.
View patch_source(Planner *planner, const Value *input, const int64_t *before, const int64_t *after,
                  int64_t taps);

// The product with its loops over groups, items and channels. Those over space are left to add.
Product convolution_product(const Convolution *convolution, const View *input, const View *weights,
                            const Destination *to);

// The same with those loops, over patches that are read in place.
Product direct_product(const Convolution *convolution, const View *input, const View *weights,
                       const Destination *to);

// Its weights as a factor for patches of an input with these strides, of a volume.
Factor convolution_factor(Planner *planner, const Convolution *convolution, const Strides *input);

typedef struct StagedInput {
    View view;
    Staging staging;
    Strides strides; // of the staged band, as a volume
} StagedInput;

// These may decline.
bool lower_staged_separable(Planner *planner, const Convolution *first, const StagedInput *input);
bool lower_separable(Planner *planner, const Convolution *first);
bool lower_grouped(Planner *planner, const Convolution *convolution);
bool lower_winograd(Planner *planner, const Convolution *convolution);
bool lower_clipped(Planner *planner, const Convolution *convolution);
bool lower_banded(Planner *planner, const Convolution *convolution);
