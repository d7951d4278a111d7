// AVX-512 with VNNI. See kernels/integer/simd.h.
#pragma once

typedef Ints Dots;

enum { MOST_COLUMNS = 8 };

TEMPLATE Ints ints_min(Ints a, Ints b) {
    return (Ints)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

TEMPLATE Ints ints_max(Ints a, Ints b) {
    return (Ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

TEMPLATE Ints ints_load_int8(const void *from) {
    return (Ints)_mm512_cvtepi8_epi16(_mm256_loadu_si256(from));
}

TEMPLATE Ints ints_load_int16(const void *from) {
    return (Ints)_mm512_cvtepi16_epi32(_mm256_loadu_si256(from));
}

TEMPLATE void ints_store_int16(void *to, Ints x) {
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)x));
}

TEMPLATE Ints look_up_32(const int32_t *table, Ints indices) {
    return (Ints)_mm512_permutex2var_epi32(_mm512_loadu_si512(table), (__m512i)indices,
                                           _mm512_loadu_si512(table + LANES));
}

TEMPLATE Ints ints_look_up(const int32_t *table, int size, Ints indices) {
    Ints found = look_up_32(table, indices);
    for (int first = 32; first < size; first += 32)
        found = ints_choose(indices >= first, look_up_32(table + first, indices), found);
    return found;
}

TEMPLATE Dots dots_add(Dots dots, Ints a, Ints b) {
    return (Dots)_mm512_dpwssd_epi32((__m512i)dots, (__m512i)a, (__m512i)b);
}

TEMPLATE Ints dots_total(Dots dots) {
    return dots;
}
