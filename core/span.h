// A range of positions along an axis.
#pragma once

#include <stdint.h>

// From `begin` up to but not including `end`.
typedef struct Span {
    int64_t begin, end;
} Span;
