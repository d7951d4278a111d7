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

static float lean_from(double stored, ElementType type, double lean) {
    const int step = (stored > 0) == (lean > 0) ? 1 : -1;
    const double neighbour = small_float_decode(type, small_float_encode(type, stored) + step);
    if (!isfinite(neighbour))
        return (float)stored;
    const float number = (float)(stored + fabs(lean) * (neighbour - stored) / 2);
    // A tie may round to the neighbour.
    return round_to_type(type, number) == stored ? number : nextafterf(number, (float)stored);
}

float reconstruct_number(double stored, ElementType type, Reconstruction how) {
    if (stored == 0 || !isfinite(stored))
        return (float)stored;
    const float leaning = lean_from(stored, type, how.lean);
    // Where whole numbers round together, as from 2048 on in f16, being whole says nothing.
    if (round_to_type(type, fabs(stored) + 1) - fabs(stored) != 1 && stored == round(stored))
        return leaning;
    double simple;
    return how.prefers_simple && find_simple(stored, type, &simple) ? (float)simple : leaning;
}
