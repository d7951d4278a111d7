// Nonlinear least squares in a few unknowns, by Levenberg and Marquardt's method.
#pragma once

#include "core/status.h"

enum { MOST_UNKNOWNS = 6 };

typedef struct Problem {
    int unknown_count;
    int64_t residual_count;
    Status (*residuals)(void *context, const double *unknowns, double *residuals, Error *error);
    void *context;
} Problem;

// Improves `unknowns`, whose useful changes should be of the order of one, until progress stalls.
// They hold the best values so far on failure too.
Status least_squares(const Problem *problem, double *unknowns, Error *error);
