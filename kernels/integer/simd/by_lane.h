// For instruction sets that cannot gather.
#pragma once

TEMPLATE Ints ints_look_up(const int32_t *table, int size, Ints indices) {
    (void)size;
    return (Ints){table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}
