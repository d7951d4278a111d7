#include "kernels/integer/simd.h"

#define INTEGER_ENTRY(Type, name) .name = KERNEL(name),

const IntegerKernels KERNEL(integer) = {
    .isa = ISA_NAME, .panel_rows = PANEL_ROWS, FOR_EACH_INTEGER_KERNEL(INTEGER_ENTRY)};
