// Graph-to-graph passes, one a file. None changes a result beyond rounding or removes a model
// output, and none enters the bodies of loops and branches, which are compiled on their own.
// A value that keeps its names keeps its meaning.
#pragma once

#include "ops/op.h"

typedef Status Pass(Graph *graph, Error *error);

// The passes below, in the order that suits a device which computes in floats.
Pass optimize;

// Removes the nodes that reach no result and no Assign.
Pass remove_dead_code;
// Removes Identity, and conversions and reshapes that change nothing. ConvertLike becomes Convert.
Pass remove_no_ops;
// Joins consecutive Transposes, and lets a MatMul transpose its second operand itself.
Pass fold_transposes;
// Makes CompressedMatMul and CompressedGather, whose weights folding then leaves as they are.
Pass keep_compressed;
// Evaluates what depends on no input. A widened or reshaped constant shares the original's bytes.
Pass fold_constants;
// Computes once what several nodes compute alike.
Pass merge_duplicates;

// The fusions expect constants to be folded and duplicates merged.

// Makes Quantize and Dequantize.
Pass fuse_quantization;
// Makes Relu, Clamp, PRelu, ThresholdedRelu, HSigmoid, HSwish, Swish, Mish and Gelu.
Pass fuse_activations;
// Makes GroupNormalization, RMSNorm and LayerNorm, and leaves their gamma and beta to fold_affine.
Pass fuse_norms;
// Makes ScaledDotProductAttention, and moves the scales of its queries and keys into it.
Pass fuse_attention;
// Makes RotaryEmbedding.
Pass fuse_rotary;
// Moves a Pad with zeros into the convolution that follows.
Pass fold_padding;
// Turns a chain of scales and shifts by constants into one ScaleShift, or into the gamma and beta
// of the norm that it follows. It runs last, as it takes the constants that patterns look for.
Pass fold_affine;

// Makes the ops of ops/cache.h, for a device that lowers CachedAttention. It follows `optimize`.
Pass fuse_caches;
