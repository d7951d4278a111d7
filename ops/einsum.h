// Einsum's equation.
#pragma once

#include "core/shape.h"

// Labels are the letters in sorting order, then the axes under an ellipsis, aligned at the last.
enum { LETTERS = 52, LABELS = LETTERS + MAX_RANK, NO_ELLIPSIS = -1 };

typedef struct Subscript {
    int labels[MAX_RANK];
    int count;
    int ellipsis; // how many letters precede it
} Subscript;

typedef struct EinsumAttrs {
    Subscript *inputs;
    Subscript output;
} EinsumAttrs;

static inline int axis_label(const Subscript *subscript, int rank, int axis) {
    const int covered = rank - subscript->count;
    if (axis < subscript->ellipsis)
        return subscript->labels[axis];
    if (axis < subscript->ellipsis + covered)
        return LABELS - covered + axis - subscript->ellipsis;
    return subscript->labels[axis - covered];
}
