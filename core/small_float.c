#include "core/small_float.h"

#include "core/integer.h"

#include <math.h>

// Codes are given without the sign bit. A format with no such code repeats its largest.
typedef struct {
    int exponent_bits, mantissa_bits;
    uint32_t largest, overflow, nan;
} Format;

static const Format FORMATS[] = {
    [OVR_F16] = {5, 10, 0x7BFF, 0x7C00, 0x7E00}, [OVR_BF16] = {8, 7, 0x7F7F, 0x7F80, 0x7FC0},
    [OVR_F8E4M3] = {4, 3, 0x7E, 0x7F, 0x7F},     [OVR_F8E5M2] = {5, 2, 0x7B, 0x7C, 0x7E},
    [OVR_F4E2M1] = {2, 1, 0x7, 0x7, 0x7},
};

// The quantiles of a normal distribution, from the QLoRA paper (Dettmers et al., 2023).
static const float NF4_VALUES[16] = {
    -1.0F,          -0.696192801F, -0.525073051F, -0.394917488F, -0.284441382F, -0.18477343F,
    -0.0910500363F, 0.0F,          0.0795802996F, 0.160930201F,  0.246112302F,  0.337915242F,
    0.440709829F,   0.562617004F,  0.722956836F,  1.0F,
};

enum { E8M0_BIAS = 127, E8M0_NAN = 0xFF };

static int exponent_bias(const Format *format) {
    return (1 << (format->exponent_bits - 1)) - 1;
}

static uint32_t sign_bit(const Format *format) {
    return 1U << (format->exponent_bits + format->mantissa_bits);
}

static double decode_magnitude(const Format *format, uint32_t code) {
    if (code > format->largest)
        return code == format->overflow && code != format->nan ? INFINITY : NAN;
    const uint32_t unit = 1U << format->mantissa_bits;
    const int exponent = (int)(code / unit);
    const int scale = (exponent ? exponent : 1) - exponent_bias(format) - format->mantissa_bits;
    return ldexp(code % unit + (exponent ? unit : 0), scale);
}

static uint32_t encode_magnitude(const Format *format, double magnitude) {
    if (!isfinite(magnitude))
        return isnan(magnitude) ? format->nan : format->overflow;
    const int smallest_exponent = 1 - exponent_bias(format);
    const int exponent = (int)max_i64(magnitude ? ilogb(magnitude) : INT32_MIN, smallest_exponent);
    // A mantissa that rounds up to two carries into the exponent by itself.
    const int64_t code = ((int64_t)(exponent - smallest_exponent) << format->mantissa_bits) +
                         llrint(ldexp(magnitude, format->mantissa_bits - exponent));
    return code > format->largest ? format->overflow : (uint32_t)code;
}

static uint32_t encode_nf4(double value) {
    uint32_t code = 0;
    while (code < 15 && value > ((double)NF4_VALUES[code] + NF4_VALUES[code + 1]) / 2)
        code++;
    return code;
}

static uint32_t encode_e8m0(double value) {
    if (isnan(value))
        return E8M0_NAN;
    if (value <= 0)
        return 0;
    int exponent;
    const double fraction = frexp(fmin(value, 0x1p127), &exponent);
    const int below = exponent - 1 + E8M0_BIAS;
    const bool up = fraction > 0.75 || (fraction == 0.75 && below % 2 != 0);
    return (uint32_t)max_i64(below + up, 0);
}

double small_float_decode(ElementType type, uint32_t bits) {
    if (type == OVR_NF4)
        return NF4_VALUES[bits];
    if (type == OVR_F8E8M0)
        return bits == E8M0_NAN ? NAN : ldexp(1, (int)bits - E8M0_BIAS);
    const Format *format = &FORMATS[type];
    const double magnitude = decode_magnitude(format, bits & (sign_bit(format) - 1));
    return bits & sign_bit(format) ? -magnitude : magnitude;
}

uint32_t small_float_encode(ElementType type, double value) {
    if (type == OVR_NF4)
        return encode_nf4(value);
    if (type == OVR_F8E8M0)
        return encode_e8m0(value);
    const Format *format = &FORMATS[type];
    return encode_magnitude(format, fabs(value)) | (signbit(value) ? sign_bit(format) : 0);
}
