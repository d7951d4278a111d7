// The float formats narrower than f32, to and from their bits.
#pragma once

#include "core/element_type.h"

#include <string.h>

double small_float_decode(ElementType type, uint32_t bits);
// Rounds to nearest, ties to even. Overflow gives infinity where the format has one, else NaN
// where it has that, else the largest value.
uint32_t small_float_encode(ElementType type, double value);

// The common case of small_float_decode, fit for loops.
static inline float f16_to_float(uint16_t half) {
    uint32_t bits = (uint32_t)(half & 0x7FFF) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    value *= 0x1p112F; // moves the exponent bias, for subnormals too
    memcpy(&bits, &value, sizeof bits);
    bits |= (half & 0x7C00) == 0x7C00 ? 0x7F800000U : 0;
    bits |= (uint32_t)(half & 0x8000) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}
