// AVX-512 with VNNI. See kernels/int8/simd.h.
#pragma once

enum { PAIR_LIMIT = 256, CODE_OFFSET = 0 };

// In assembly, as GCC copies the sums to another register around the intrinsic.
TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "vm"(weights));
    return sums;
}

TEMPLATE Vec vec_fused(Vec a, Vec b, Vec c) {
    return vec_fma(a, b, c);
}

TEMPLATE Vec vec_widen_codes(const void *from, int64_t n) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(
        n >= LANES ? _mm_loadu_si128(from) : _mm_maskz_loadu_epi8(first_lanes(n), from)));
}

TEMPLATE Vec vec_pack_codes(const Vec *x) {
    return (Vec)_mm512_packus_epi16(
        _mm512_packs_epi32(_mm512_cvtps_epi32(x[0]), _mm512_cvtps_epi32(x[1])),
        _mm512_packs_epi32(_mm512_cvtps_epi32(x[2]), _mm512_cvtps_epi32(x[3])));
}

TEMPLATE Vec vec_order_codes(Vec codes) {
    return _mm512_permutexvar_ps(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), codes);
}

TEMPLATE void vec_order_sums(Vec *sums) {
    const Vec low[] = {_mm512_shuffle_f32x4(sums[0], sums[1], 0x44),
                       _mm512_shuffle_f32x4(sums[2], sums[3], 0x44)};
    const Vec high[] = {_mm512_shuffle_f32x4(sums[0], sums[1], 0xEE),
                        _mm512_shuffle_f32x4(sums[2], sums[3], 0xEE)};
    sums[0] = _mm512_shuffle_f32x4(low[0], low[1], 0x88);
    sums[1] = _mm512_shuffle_f32x4(low[0], low[1], 0xDD);
    sums[2] = _mm512_shuffle_f32x4(high[0], high[1], 0x88);
    sums[3] = _mm512_shuffle_f32x4(high[0], high[1], 0xDD);
}

// A narrower store is less likely to span two cache lines.
TEMPLATE void vec_store_codes(void *to, Vec codes, int64_t n, int most) {
    const __mmask64 mask = UINT64_MAX >> (VECTOR_CODES - n);
    if (most <= 16)
        _mm_mask_storeu_epi8(to, (__mmask16)mask, _mm512_castsi512_si128((__m512i)codes));
    else if (most <= 32)
        _mm256_mask_storeu_epi8(to, (__mmask32)mask, _mm512_castsi512_si256((__m512i)codes));
    else
        _mm512_mask_storeu_epi8(to, mask, (__m512i)codes);
}

TEMPLATE Vec vec_max_codes(Vec a, Vec b) {
    return (Vec)_mm512_max_epu8((__m512i)a, (__m512i)b);
}

TEMPLATE Vec vec_min_codes(Vec a, Vec b) {
    return (Vec)_mm512_min_epu8((__m512i)a, (__m512i)b);
}

TEMPLATE Vec vec_zip_bytes(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? _mm512_unpackhi_epi8((__m512i)a, (__m512i)b)
                         : _mm512_unpacklo_epi8((__m512i)a, (__m512i)b));
}

TEMPLATE Vec vec_zip_pairs(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? _mm512_unpackhi_epi16((__m512i)a, (__m512i)b)
                         : _mm512_unpacklo_epi16((__m512i)a, (__m512i)b));
}
