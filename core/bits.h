// Where an element's bits lie in little-endian memory, for each width that IR knows.
#pragma once

#include <stdint.h>
#include <string.h>

// Widths 1, 2 and 4 divide a byte. Only u1 puts its first element in the high bits.
static inline int bits_shift(int width, int64_t index) {
    return width == 1 ? 7 - (int)(index % 8) : (int)(index % (8 / width)) * width;
}

// Widths 3 and 6 fill groups of three bytes: the low two thirds of each element in the first two
// bytes, and its top third in the last, both from the high bits down.
typedef struct {
    int64_t low_byte, high_byte;
    int low_width, high_width, low_shift, high_shift;
} SplitBits;

static inline SplitBits bits_split(int width, int64_t index) {
    const int high_width = width / 3;
    const int low_width = 2 * high_width;
    const int64_t group = index / (24 / width) * 3;
    const int slot = (int)(index % (24 / width));
    return (SplitBits){group + slot * low_width / 8,
                       group + 2,
                       low_width,
                       high_width,
                       8 - low_width - slot * low_width % 8,
                       8 - high_width - slot * high_width};
}

static inline unsigned bits_field(const uint8_t *byte, int shift, int width) {
    return (*byte >> shift) & ((1U << width) - 1);
}

static inline void bits_set_field(uint8_t *byte, int shift, int width, uint64_t value) {
    const unsigned mask = ((1U << width) - 1) << shift;
    *byte = (uint8_t)((*byte & ~mask) | ((value << shift) & mask));
}

static inline uint64_t bits_load(const void *data, int width, int64_t index) {
    const uint8_t *bytes = data;
    if (width % 8 == 0) {
        uint64_t value = 0;
        memcpy(&value, bytes + index * (width / 8), width / 8);
        return value;
    }
    if (width % 3 != 0)
        return bits_field(bytes + index * width / 8, bits_shift(width, index), width);
    const SplitBits at = bits_split(width, index);
    return bits_field(bytes + at.low_byte, at.low_shift, at.low_width) |
           bits_field(bytes + at.high_byte, at.high_shift, at.high_width) << at.low_width;
}

static inline void bits_store(void *data, int width, int64_t index, uint64_t value) {
    uint8_t *bytes = data;
    if (width % 8 == 0) {
        memcpy(bytes + index * (width / 8), &value, width / 8);
    } else if (width % 3 != 0) {
        bits_set_field(bytes + index * width / 8, bits_shift(width, index), width, value);
    } else {
        const SplitBits at = bits_split(width, index);
        bits_set_field(bytes + at.low_byte, at.low_shift, at.low_width, value);
        bits_set_field(bytes + at.high_byte, at.high_shift, at.high_width, value >> at.low_width);
    }
}
