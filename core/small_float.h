// The float formats narrower than f32, to and from their bits.
#pragma once

#include "core/element_type.h"

#include <string.h>

double small_float_decode(ElementType type, uint32_t bits);
// Rounds to nearest, ties to even. Overflow gives infinity where the format has one, else NaN
// where it has that, else the largest value.
uint32_t small_float_encode(ElementType type, double value);

// The common case of small_float_decode, fit for loops. No step has a subnormal operand, which
// would be slow, and zero if the host program has set its processor to flush them.
static inline float f16_to_float(uint16_t half) {
    const uint32_t rebias = (127U - 15) << 23;
    const uint32_t is_subnormal = -(uint32_t)((half & 0x7C00) == 0);
    const uint32_t is_special = -(uint32_t)((half & 0x7C00) == 0x7C00);
    const float small = (float)(half & 0x3FF) * 0x1p-24F;
    uint32_t bits;
    memcpy(&bits, &small, sizeof bits);
    bits = (bits & is_subnormal) | ((((uint32_t)(half & 0x7FFF) << 13) + rebias) & ~is_subnormal);
    bits |= (is_special & 0x7F800000U) | (uint32_t)(half & 0x8000) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
