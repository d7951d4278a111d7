// NEON on AArch64. See kernels/simd.h.
#pragma once

#include <arm_neon.h>

typedef float32x4_t Vec;

enum { LANES = 4, PANEL_VECTORS = 4, ACCUMULATORS = 20 };

#include "kernels/simd/unmasked.h"

TEMPLATE Vec vec_splat(float x) {
    return vdupq_n_f32(x);
}

TEMPLATE Vec vec_load_f16(const void *from) {
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(from)));
}

TEMPLATE void vec_store_f16(void *to, Vec x) {
    vst1_u8(to, vreinterpret_u8_f16(vcvt_f16_f32(x)));
}

TEMPLATE Vec vec_load_u8(const uint8_t *from) {
    return vcvtq_f32_u32((uint32x4_t){from[0], from[1], from[2], from[3]});
}

TEMPLATE Vec vec_fma(Vec a, Vec b, Vec c) {
    return vfmaq_f32(c, a, b);
}

TEMPLATE Vec vec_max(Vec a, Vec b) {
    return vmaxq_f32(a, b);
}

TEMPLATE Vec vec_min(Vec a, Vec b) {
    return vminq_f32(a, b);
}

TEMPLATE Vec vec_if_less(Vec a, Vec b, Vec yes, Vec no) {
    return vbslq_f32(vcltq_f32(a, b), yes, no);
}

TEMPLATE Vec vec_if_nan(Vec a, Vec yes, Vec no) {
    return vbslq_f32(vceqq_f32(a, a), no, yes);
}

TEMPLATE Vec vec_abs(Vec x) {
    return vabsq_f32(x);
}

TEMPLATE Vec vec_sqrt(Vec x) {
    return vsqrtq_f32(x);
}

TEMPLATE Vec vec_round(Vec x) {
    return vrndnq_f32(x);
}

TEMPLATE Vec power_of_two(int32x4_t n) {
    return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(n, vdupq_n_s32(127)), 23));
}

TEMPLATE Vec vec_ldexp(Vec x, Vec n) {
    const int32x4_t whole = vcvtq_s32_f32(n);
    const int32x4_t half = vshrq_n_s32(whole, 1);
    return x * power_of_two(half) * power_of_two(vsubq_s32(whole, half));
}

TEMPLATE Vec vec_zip_low(Vec a, Vec b) {
    return vzip1q_f32(a, b);
}

TEMPLATE Vec vec_zip_high(Vec a, Vec b) {
    return vzip2q_f32(a, b);
}

// Each byte of a lane picks its own byte of the entry.
TEMPLATE Vec vec_lookup(const float *table, Vec bits) {
    const uint32x4_t bytes = (vreinterpretq_u32_f32(bits) & 15) * 0x04040404 + 0x03020100;
    return vreinterpretq_f32_u8(
        vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table), vreinterpretq_u8_u32(bytes)));
}

TEMPLATE Vec vec_count_bits(Vec bits) {
    return vreinterpretq_f32_u8(vcntq_u8(vreinterpretq_u8_f32(bits)));
}

TEMPLATE Vec vec_wide_products(Vec bits, uint32_t factor) {
    return vreinterpretq_f32_u64(vmull_n_u32(vmovn_u64(vreinterpretq_u64_f32(bits)), factor));
}

TEMPLATE uint32_t vec_positive_lanes(Vec x) {
    return vaddvq_u32(vcgtzq_f32(x) & (uint32x4_t){1, 2, 4, 8});
}
