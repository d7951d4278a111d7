// AVX2. See kernels/integer/simd.h.
#pragma once

typedef Ints Dots;

enum { MOST_COLUMNS = 4 };

TEMPLATE Ints ints_min(Ints a, Ints b) {
    return (Ints)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

TEMPLATE Ints ints_max(Ints a, Ints b) {
    return (Ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

TEMPLATE Ints ints_load_int8(const void *from) {
    return (Ints)_mm256_cvtepi8_epi16(_mm_loadu_si128(from));
}

TEMPLATE Ints ints_load_int16(const void *from) {
    return (Ints)_mm256_cvtepi16_epi32(_mm_loadu_si128(from));
}

TEMPLATE void ints_store_int16(void *to, Ints x) {
    _mm_storeu_si128(to, _mm_packs_epi32(_mm256_castsi256_si128((__m256i)x),
                                         _mm256_extracti128_si256((__m256i)x, 1)));
}

TEMPLATE Ints ints_look_up(const int32_t *table, int size, Ints indices) {
    if (size <= LANES)
        return (Ints)_mm256_permutevar8x32_epi32((__m256i)ints_load(table), (__m256i)indices);
    return (Ints)_mm256_i32gather_epi32(table, (__m256i)indices, sizeof *table);
}

TEMPLATE Dots dots_add(Dots dots, Ints a, Ints b) {
    return ints_wrapping_add(dots, (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b));
}

TEMPLATE Ints dots_total(Dots dots) {
    return dots;
}
