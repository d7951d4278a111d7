// NEON, with or without dot products. Both multiply signed bytes. See kernels/int8/simd.h.
#pragma once

#include "kernels/int8/simd/unmasked.h"

TEMPLATE int8x16_t signed_codes(Vec codes) {
    return (int8x16_t)((uint8x16_t)codes ^ 0x80);
}

#ifdef HAS_DOT_PRODUCT

enum { PAIR_LIMIT = 256, CODE_OFFSET = 128 };

TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    return (Vec)vdotq_s32((int32x4_t)sums, signed_codes(codes), (int8x16_t)weights);
}

#else

enum { PAIR_LIMIT = 255, CODE_OFFSET = 128 };

TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    const int8x16_t a = signed_codes(codes);
    const int8x16_t b = (int8x16_t)weights;
    const int16x8_t pairs =
        vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
    return (Vec)vpadalq_s16((int32x4_t)sums, pairs);
}

#endif

TEMPLATE Vec vec_fused(Vec a, Vec b, Vec c) {
    return vec_fma(a, b, c);
}

TEMPLATE Vec vec_widen_codes(const void *from, int64_t n) {
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load_few_codes(from, n))))));
}

TEMPLATE int16x8_t pack_words(Vec a, Vec b) {
    return vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(a)), vcvtnq_s32_f32(b));
}

TEMPLATE Vec vec_pack_codes(const Vec *x) {
    return (Vec)vqmovun_high_s16(vqmovun_s16(pack_words(x[0], x[1])), pack_words(x[2], x[3]));
}

TEMPLATE Vec vec_order_codes(Vec codes) {
    return codes;
}

TEMPLATE void vec_order_sums(const Vec *sums) {
    (void)sums;
}

TEMPLATE Vec vec_max_codes(Vec a, Vec b) {
    return (Vec)vmaxq_u8((uint8x16_t)a, (uint8x16_t)b);
}

TEMPLATE Vec vec_min_codes(Vec a, Vec b) {
    return (Vec)vminq_u8((uint8x16_t)a, (uint8x16_t)b);
}

TEMPLATE Vec vec_zip_bytes(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? vzip2q_u8((uint8x16_t)a, (uint8x16_t)b)
                         : vzip1q_u8((uint8x16_t)a, (uint8x16_t)b));
}

TEMPLATE Vec vec_zip_pairs(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? vzip2q_u16((uint16x8_t)a, (uint16x8_t)b)
                         : vzip1q_u16((uint16x8_t)a, (uint16x8_t)b));
}
