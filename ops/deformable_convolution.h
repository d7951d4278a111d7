// A 2-D convolution whose taps move by offsets that are given for every output position.
#pragma once

#include "ops/convolution.h"

enum { DEFORMABLE_DATA, DEFORMABLE_OFFSETS, DEFORMABLE_WEIGHTS, DEFORMABLE_MASK };

typedef struct DeformableAttrs {
    WindowAttrs window;
    int64_t groups, offset_groups;
    bool blends_with_padding; // a tap within a pixel of the border fades to zero
} DeformableAttrs;

Status deformable_geometry(const OpCall *call, ConvGeometry *geometry);
