#include "kernels/int8/simd.h"

const Int8Kernels KERNEL(int8) = {.isa = ISA_NAME,
                                  .float_isa = FLOAT_ISA_NAME,
                                  .lanes = LANES,
                                  .panel_width = PANEL_WIDTH,
                                  .tile_rows = ACCUMULATORS / PANEL_VECTORS,
                                  .pair_limit = PAIR_LIMIT,
                                  .code_offset = CODE_OFFSET,
                                  .rescale = KERNEL(int8_rescale),
                                  .gemm = KERNEL(int8_gemm),
                                  .narrow_gemm = KERNEL(int8_narrow_gemm),
                                  .depthwise = KERNEL(int8_depthwise),
                                  .sliding_depthwise = KERNEL(int8_sliding_depthwise),
                                  .maximum = KERNEL(int8_maximum)};
