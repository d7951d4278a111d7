// The right-hand side of a product, when it has been packed from a stack of constants.
#pragma once

#include "devices/cpu/weights/packing.h"

// It lives as long as the plan.
typedef struct Prepacked {
    Strips strips;            // if they have data
    Packed panels;            // else
    const float *pair_scales; // if not NULL, the strips are to be decoded into pairs; by column
    // The first half of each panel goes through the gate and multiplies the second, so that C has
    // only half of the columns.
    bool is_gated;
    Activation gate;
} Prepacked;

// Decoding takes whole steps, so it needs room for this many rows more than are asked for.
enum { SPARE_DECODED_ROWS = 2 * STRIP_STEP };

// Some rows of the panel at `column`, decoded from the strips. If in pairs, `rows` counts those.
Panel decode_panel(const Kernels *kernels, const Prepacked *b, int64_t column, int columns,
                   Span rows, float *scratch);
// `sums` has `count` rows as wide as a panel, and is overwritten.
void apply_gate(const Kernels *kernels, const Prepacked *b, Target to, float *sums, int64_t count);
