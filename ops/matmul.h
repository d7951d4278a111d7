// MatMul's attributes. An operand of rank 1 is a vector, which they do not affect.
#pragma once

#include <stdbool.h>

typedef struct MatMulAttrs {
    bool transpose_a, transpose_b;
} MatMulAttrs;
