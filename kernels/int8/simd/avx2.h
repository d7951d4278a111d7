// AVX2, with or without AVX-VNNI. See kernels/int8/simd.h.
#pragma once

#include "kernels/int8/simd/unmasked.h"

#ifdef HAS_DOT_PRODUCT

enum { PAIR_LIMIT = 256, CODE_OFFSET = 0 };

TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(codes), "xm"(weights));
    return sums;
}

#else

enum { PAIR_LIMIT = 128, CODE_OFFSET = 0 };

TEMPLATE Vec vec_add_quads(Vec codes, Vec weights, Vec sums) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)codes, (__m256i)weights);
    sums = vec_add_pairs((Vec)pairs, (Vec)_mm256_set1_epi16(1), sums);
    __asm__("" : "+x"(sums)); // or the compiler computes many products first, and spills them
    return sums;
}

#endif

TEMPLATE Vec vec_fused(Vec a, Vec b, Vec c) {
    return vec_fma(a, b, c);
}

TEMPLATE Vec vec_widen_codes(const void *from, int64_t n) {
    return _mm256_cvtepi32_ps(
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)load_few_codes(from, n))));
}

TEMPLATE Vec vec_pack_codes(const Vec *x) {
    return (Vec)_mm256_packus_epi16(
        _mm256_packs_epi32(_mm256_cvtps_epi32(x[0]), _mm256_cvtps_epi32(x[1])),
        _mm256_packs_epi32(_mm256_cvtps_epi32(x[2]), _mm256_cvtps_epi32(x[3])));
}

TEMPLATE Vec vec_order_codes(Vec codes) {
    return _mm256_permutevar8x32_ps(codes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

TEMPLATE void vec_order_sums(Vec *sums) {
    const Vec given[] = {sums[0], sums[1], sums[2], sums[3]};
    sums[0] = _mm256_permute2f128_ps(given[0], given[1], 0x20);
    sums[1] = _mm256_permute2f128_ps(given[2], given[3], 0x20);
    sums[2] = _mm256_permute2f128_ps(given[0], given[1], 0x31);
    sums[3] = _mm256_permute2f128_ps(given[2], given[3], 0x31);
}

TEMPLATE Vec vec_max_codes(Vec a, Vec b) {
    return (Vec)_mm256_max_epu8((__m256i)a, (__m256i)b);
}

TEMPLATE Vec vec_min_codes(Vec a, Vec b) {
    return (Vec)_mm256_min_epu8((__m256i)a, (__m256i)b);
}

TEMPLATE Vec vec_zip_bytes(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? _mm256_unpackhi_epi8((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi8((__m256i)a, (__m256i)b));
}

TEMPLATE Vec vec_zip_pairs(Vec a, Vec b, bool is_high) {
    return (Vec)(is_high ? _mm256_unpackhi_epi16((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi16((__m256i)a, (__m256i)b));
}
