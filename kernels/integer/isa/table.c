#include "kernels/integer/simd.h"

const IntegerKernels KERNEL(integer) = {
    .isa = ISA_NAME, .panel_rows = PANEL_ROWS, FOR_EACH_INTEGER_KERNEL(KERNEL_ENTRY)};
