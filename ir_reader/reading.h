// What every step of reading has at hand.
#pragma once

#include "core/model.h"

// Equal constants share their bytes. Each may be copied, so this bounds what a small file can cost.
enum { MOST_USES_OF_A_BYTE = 256, FREELY_SHARED_BYTES = 1 << 30 };

typedef struct Reading {
    Model *model;
    Arena *scratch;
    const char *weights;
    size_t weights_size;
    int64_t *spare_bytes;        // how many more bytes of them constants may name
    const char *weights_name;    // for messages
    const char *weights_problem; // why there are none, to be told if they are needed
    Error *error;
} Reading;
