#include "ir_reader/shape_constants.h"

#include "core/small_float.h"

#include <math.h>

enum { LARGEST_DENOMINATOR = 16, F16_DECIMAL_DIGITS = 3 };

static bool find_simple(double stored, ElementType type, double *simple) {
    for (int denominator = 1; denominator <= LARGEST_DENOMINATOR; denominator++) {
        *simple = round(stored * denominator) / denominator;
        if (round_to_type(type, *simple) == stored)
            return true;
    }
    for (int digits = 1; digits <= F16_DECIMAL_DIGITS; digits++) {
        const double unit = pow(10, floor(log10(fabs(stored))) + 1 - digits);
        *simple = round(stored / unit) * unit;
        if (round_to_type(type, *simple) == stored)
            return true;
    }
    return false;
}

// The last number on one side that still rounds to `stored`.
static float edge_of_rounding(double stored, ElementType type, int lean) {
    const int step = stored > 0 ? lean : -lean;
    const double neighbour = small_float_decode(type, small_float_encode(type, stored) + step);
    if (!isfinite(neighbour))
        return (float)stored;
    const float halfway = (float)((stored + neighbour) / 2);
    return round_to_type(type, halfway) == stored ? halfway : nextafterf(halfway, (float)stored);
}

float reconstruct_number(double stored, ElementType type, Reconstruction how) {
    if (stored == 0 || !isfinite(stored))
        return (float)stored;
    const float edge = how.lean ? edge_of_rounding(stored, type, how.lean) : (float)stored;
    // Where whole numbers round together, as from 2048 on in f16, being whole says nothing.
    if (round_to_type(type, fabs(stored) + 1) - fabs(stored) != 1 && stored == round(stored))
        return edge;
    double simple;
    return how.prefers_simple && find_simple(stored, type, &simple) ? (float)simple : edge;
}
