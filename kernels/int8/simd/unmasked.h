// Parts of a vector of codes, for instruction sets that cannot mask bytes.
#pragma once

// Two copies of a fixed size that may overlap cover any length between that and twice that.
TEMPLATE void copy_ends(void *to, const void *from, int64_t n, int size) {
    memcpy(to, from, size);
    memcpy((char *)to + n - size, (const char *)from + n - size, size);
}

static __attribute__((noinline, unused)) void copy_few_codes(void *to, const void *from,
                                                             int64_t n) {
    if (n >= 16)
        copy_ends(to, from, n, 16);
    else if (n >= 8)
        copy_ends(to, from, n, 8);
    else if (n >= 4)
        copy_ends(to, from, n, 4);
    else if (n >= 2)
        copy_ends(to, from, n, 2);
    else
        copy_ends(to, from, n, 1);
}

TEMPLATE void vec_store_codes(void *to, Vec codes, int64_t n, int most) {
    if (__builtin_expect(n == most, 1)) {
        memcpy(to, &codes, most);
    } else {
        const Vec held = codes;
        copy_few_codes(to, &held, n);
    }
}

// Up to LANES codes, in the low bytes.
TEMPLATE uint64_t load_few_codes(const void *from, int64_t n) {
    uint64_t whole = 0;
    if (__builtin_expect(n >= LANES, 1)) {
        memcpy(&whole, from, LANES);
        return whole;
    }
    uint64_t part = 0;
    copy_few_codes(&part, from, n);
    return part;
}
