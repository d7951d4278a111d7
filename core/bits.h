// Where an element's bits lie in little-endian memory, for each width that IR knows.
#pragma once

#include <stdint.h>
#include <string.h>

// Narrow elements follow each other from the low bits up, and may cross into the next byte. Only u1
// puts its first element in the high bits.
static inline int bits_shift(int width, int64_t index) {
    return width == 1 ? 7 - (int)(index % 8) : (int)(index * width % 8);
}

static inline uint64_t bits_load(const void *data, int width, int64_t index) {
    const uint8_t *bytes = data;
    if (width % 8 == 0) {
        uint64_t value = 0;
        memcpy(&value, bytes + index * (width / 8), width / 8);
        return value;
    }
    bytes += index * width / 8;
    const int shift = bits_shift(width, index);
    const unsigned pair = bytes[0] | (shift + width > 8 ? bytes[1] << 8 : 0);
    return (pair >> shift) & ((1U << width) - 1);
}

static inline void bits_store(void *data, int width, int64_t index, uint64_t value) {
    uint8_t *bytes = data;
    if (width % 8 == 0) {
        memcpy(bytes + index * (width / 8), &value, width / 8);
        return;
    }
    bytes += index * width / 8;
    const int shift = bits_shift(width, index);
    const unsigned mask = ((1U << width) - 1) << shift;
    const unsigned field = (unsigned)(value << shift) & mask;
    bytes[0] = (uint8_t)((bytes[0] & ~mask) | field);
    if (shift + width > 8)
        bytes[1] = (uint8_t)((bytes[1] & ~(mask >> 8)) | field >> 8);
}
