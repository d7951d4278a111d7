// What the random layers are put together from.
#pragma once

#include "tests/kernels/script.h"

typedef struct Sliding {
    int rank;
    int64_t size[3], kernel[3], stride[3], dilation[3], before[3], after[3];
} Sliding;

Shape random_shape(Script *s, int rank, int most);
Shape broadcastable(Script *s, Shape shape);
// A parameter of whole numbers from -64 to 63, so that nothing turns on rounding.
void wholes(Script *s, const char *name, Shape shape, const char *type);
// Stored as f32 or f16, or computed. Sums over `depth` of them stay near 1.
void weights(Script *s, const char *name, Shape shape, int64_t depth);
// Follows `y`, whose channels are along `axis`, with some of what can be fused.
void epilogue(Script *s, int axis, bool may_add);
// Sometimes as part of a Concat, so that the output has gaps.
void result(Script *s);
Sliding random_sliding(Script *s, int rank, int widest, int spare);
void say_sliding(Script *s, const Sliding *w);
Shape followed_by(Shape shape, const int64_t *dims, int count);
void image(Script *s, const char *name, int planes, const Sliding *w);
