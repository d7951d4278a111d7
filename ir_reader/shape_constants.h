// Undoing what f16 did to the constants of a shape calculation.
//
// 1.3330078 in f16 stands for any number from 1.33252 to 1.33350. Taken literally it scales 30 to
// 39, though it was surely written as 4/3, which gives 40.
#pragma once

#include "core/graph.h"

// A way to choose among the numbers that round to the stored one.
typedef struct Reconstruction {
    bool prefers_simple; // a fraction such as 4/3 or a decimal such as 1.37, where one fits
    double lean; // otherwise from the lowest (-1), by the stored one (0), to the highest (1)
} Reconstruction;

// `stored` is a value of the float `type`, and the result rounds to it.
float reconstruct_number(double stored, ElementType type, Reconstruction how);
