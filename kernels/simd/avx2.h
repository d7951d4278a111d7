// AVX2 with FMA and F16C. See kernels/simd.h.
#pragma once

#include <immintrin.h>

typedef float Vec __attribute__((vector_size(32)));

enum { LANES = 8, PANEL_VECTORS = 2, ACCUMULATORS = 12 };

TEMPLATE __m256i first_lanes(int64_t n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

TEMPLATE Vec vec_splat(float x) {
    return _mm256_set1_ps(x);
}

TEMPLATE Vec vec_load(const void *from) {
    return _mm256_loadu_ps(from);
}

TEMPLATE void vec_store(void *to, Vec x) {
    _mm256_storeu_ps(to, x);
}

// Masked moves are slow here, so whole vectors avoid them.
TEMPLATE Vec vec_load_n(const void *from, int64_t n) {
    if (__builtin_expect(n >= LANES, 1))
        return vec_load(from);
    return _mm256_maskload_ps(from, first_lanes(n));
}

TEMPLATE void vec_store_n(void *to, Vec x, int64_t n) {
    if (__builtin_expect(n >= LANES, 1))
        vec_store(to, x);
    else
        _mm256_maskstore_ps(to, first_lanes(n), x);
}

TEMPLATE Vec vec_load_f16(const void *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

TEMPLATE void vec_store_f16(void *to, Vec x) {
    _mm_storeu_si128(to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

TEMPLATE Vec vec_load_u8(const uint8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from)));
}

TEMPLATE Vec vec_gather(const float *from, const int32_t *offsets) {
    return _mm256_i32gather_ps(from, (__m256i)vec_load(offsets), sizeof *from);
}

TEMPLATE Vec vec_fma(Vec a, Vec b, Vec c) {
    return _mm256_fmadd_ps(a, b, c);
}

TEMPLATE Vec vec_max(Vec a, Vec b) {
    return _mm256_max_ps(a, b);
}

TEMPLATE Vec vec_min(Vec a, Vec b) {
    return _mm256_min_ps(a, b);
}

TEMPLATE Vec vec_if_less(Vec a, Vec b, Vec yes, Vec no) {
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

TEMPLATE Vec vec_if_nan(Vec a, Vec yes, Vec no) {
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, a, _CMP_UNORD_Q));
}

TEMPLATE Vec vec_abs(Vec x) {
    return _mm256_andnot_ps(vec_splat(-0.0F), x);
}

TEMPLATE Vec vec_sqrt(Vec x) {
    return _mm256_sqrt_ps(x);
}

TEMPLATE Vec vec_round(Vec x) {
    return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

TEMPLATE Vec power_of_two(__m256i n) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_add_epi32(n, _mm256_set1_epi32(127)), 23));
}

TEMPLATE Vec vec_ldexp(Vec x, Vec n) {
    const __m256i whole = _mm256_cvtps_epi32(n);
    const __m256i half = _mm256_srai_epi32(whole, 1);
    return x * power_of_two(half) * power_of_two(_mm256_sub_epi32(whole, half));
}

TEMPLATE Vec vec_zip_low(Vec a, Vec b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

TEMPLATE Vec vec_zip_high(Vec a, Vec b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

TEMPLATE Vec vec_lookup(const float *table, Vec bits) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(vec_load(table), (__m256i)bits),
                            _mm256_permutevar8x32_ps(vec_load(table + LANES), (__m256i)bits),
                            (Vec)_mm256_slli_epi32((__m256i)bits, 28));
}

TEMPLATE Vec vec_count_bits(Vec bits) {
    const __m256i counts =
        _mm256_broadcastsi128_si256(_mm_set_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100));
    const __m256i nibble = _mm256_set1_epi8(15);
    return (Vec)_mm256_add_epi8(
        _mm256_shuffle_epi8(counts, (__m256i)bits & nibble),
        _mm256_shuffle_epi8(counts, _mm256_srli_epi32((__m256i)bits, 4) & nibble));
}

TEMPLATE Vec vec_wide_products(Vec bits, uint32_t factor) {
    return (Vec)_mm256_mul_epu32((__m256i)bits, _mm256_set1_epi64x(factor));
}

TEMPLATE uint32_t vec_positive_lanes(Vec x) {
    return _mm256_movemask_ps(_mm256_cmp_ps(x, vec_splat(0), _CMP_GT_OQ));
}

#define HAS_PAIRS

TEMPLATE Vec vec_add_pairs(Vec a, Vec b, Vec sums) {
    return (Vec)_mm256_add_epi32((__m256i)sums, _mm256_madd_epi16((__m256i)a, (__m256i)b));
}

TEMPLATE Vec vec_from_sums(Vec sums) {
    return _mm256_cvtepi32_ps((__m256i)sums);
}

TEMPLATE Vec vec_to_pairs(Vec low, Vec high, Vec factor) {
    const __m256i mixed =
        _mm256_packs_epi32(_mm256_cvtps_epi32(low * factor), _mm256_cvtps_epi32(high * factor));
    return (Vec)_mm256_permute4x64_epi64(mixed, 0xD8);
}
