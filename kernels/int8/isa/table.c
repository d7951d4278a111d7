#include "kernels/int8/simd.h"

#define INT8_ENTRY(result, name, parameters) .name = KERNEL(int8_##name),

const Int8Kernels KERNEL(int8) = {.isa = ISA_NAME,
                                  .float_isa = FLOAT_ISA_NAME,
                                  .lanes = LANES,
                                  .panel_width = PANEL_WIDTH,
                                  .tile_rows = ACCUMULATORS / PANEL_VECTORS,
                                  .pair_limit = PAIR_LIMIT,
                                  .code_offset = CODE_OFFSET,
                                  FOR_EACH_INT8_KERNEL(INT8_ENTRY)};
