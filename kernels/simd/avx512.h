// AVX-512 F, DQ, BW and VL. See kernels/simd.h.
#pragma once

#include <immintrin.h>

typedef float Vec __attribute__((vector_size(64)));

enum { LANES = 16, PANEL_VECTORS = 4, ACCUMULATORS = 24 };

TEMPLATE __mmask16 first_lanes(int64_t n) {
    return (1U << (n < LANES ? n : LANES)) - 1; // with a branch, it would be made anew for each use
}

TEMPLATE Vec vec_splat(float x) {
    return _mm512_set1_ps(x);
}

TEMPLATE Vec vec_load(const void *from) {
    return _mm512_loadu_ps(from);
}

TEMPLATE void vec_store(void *to, Vec x) {
    _mm512_storeu_ps(to, x);
}

TEMPLATE Vec vec_load_n(const void *from, int64_t n) {
    return _mm512_maskz_loadu_ps(first_lanes(n), from);
}

TEMPLATE void vec_store_n(void *to, Vec x, int64_t n) {
    _mm512_mask_storeu_ps(to, first_lanes(n), x);
}

TEMPLATE Vec vec_load_f16(const void *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

TEMPLATE void vec_store_f16(void *to, Vec x) {
    _mm256_storeu_si256(to, _mm512_maskz_cvtps_ph(0xFFFF, x, _MM_FROUND_TO_NEAREST_INT));
}

TEMPLATE Vec vec_load_u8(const uint8_t *from) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from)));
}

TEMPLATE Vec vec_gather(const float *from, const int32_t *offsets) {
    return _mm512_i32gather_ps((__m512i)vec_load(offsets), from, sizeof *from);
}

TEMPLATE Vec vec_fma(Vec a, Vec b, Vec c) {
    return _mm512_fmadd_ps(a, b, c);
}

TEMPLATE Vec vec_max(Vec a, Vec b) {
    return _mm512_max_ps(a, b);
}

TEMPLATE Vec vec_min(Vec a, Vec b) {
    return _mm512_min_ps(a, b);
}

TEMPLATE Vec vec_if_less(Vec a, Vec b, Vec yes, Vec no) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), no, yes);
}

TEMPLATE Vec vec_if_nan(Vec a, Vec yes, Vec no) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), yes, no);
}

TEMPLATE Vec vec_abs(Vec x) {
    return _mm512_abs_ps(x);
}

TEMPLATE Vec vec_sqrt(Vec x) {
    return _mm512_sqrt_ps(x);
}

TEMPLATE Vec vec_round(Vec x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

TEMPLATE Vec vec_ldexp(Vec x, Vec n) {
    return _mm512_scalef_ps(x, n);
}

TEMPLATE Vec vec_zip_low(Vec a, Vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), b);
}

TEMPLATE Vec vec_zip_high(Vec a, Vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31), b);
}

TEMPLATE Vec vec_lookup(const float *table, Vec bits) {
    return _mm512_permutexvar_ps((__m512i)bits, vec_load(table));
}

TEMPLATE Vec vec_count_bits(Vec bits) {
    const __m512i counts = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    const __m512i nibble = _mm512_set1_epi8(15);
    return (Vec)_mm512_add_epi8(
        _mm512_shuffle_epi8(counts, (__m512i)bits & nibble),
        _mm512_shuffle_epi8(counts, _mm512_srli_epi32((__m512i)bits, 4) & nibble));
}

TEMPLATE Vec vec_wide_products(Vec bits, uint32_t factor) {
    return (Vec)_mm512_mul_epu32((__m512i)bits, _mm512_set1_epi64(factor));
}

TEMPLATE uint32_t vec_positive_lanes(Vec x) {
    return _mm512_cmp_ps_mask(x, vec_splat(0), _CMP_GT_OQ);
}

// Every third of the floats of three vectors, from the one at `first` on.
TEMPLATE Vec vec_thirds(const Vec *x, int first) {
    const __m512i places = _mm512_add_epi32(
        _mm512_setr_epi32(0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45),
        _mm512_set1_epi32(first));
    return _mm512_mask_permutexvar_ps(_mm512_permutex2var_ps(x[0], places, x[1]),
                                      ~first_lanes((34 - first) / 3), places, x[2]);
}

TEMPLATE Vec vec_swap_halves(Vec x) {
    return _mm512_shuffle_f32x4(x, x, 0x4E);
}

#define HAS_FOLDS
#define VECTOR_REGISTERS 32
#define HAS_PAIRS

// VNNI, in assembly so that the compiler cannot use it where its presence has not been checked.
TEMPLATE Vec vec_add_pairs(Vec a, Vec b, Vec sums) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

TEMPLATE Vec vec_from_sums(Vec sums) {
    return _mm512_cvtepi32_ps((__m512i)sums);
}

// Adding 1.5 * 2^23 rounds, and leaves the integer in the low bits.
TEMPLATE Vec vec_to_pairs(Vec low, Vec high, Vec factor) {
    const Vec rounder = vec_splat(0x1.8p23F);
    const __m512i places =
        _mm512_set_epi16(62, 60, 58, 56, 54, 52, 50, 48, 46, 44, 42, 40, 38, 36, 34, 32, 30, 28, 26,
                         24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    return (Vec)_mm512_permutex2var_epi16((__m512i)vec_fma(low, factor, rounder), places,
                                          (__m512i)vec_fma(high, factor, rounder));
}
