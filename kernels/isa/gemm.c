#include "kernels/gemm_tile.h"

void KERNEL(gemm)(const GemmBlock *block) {
    if (block->b.is_half)
        multiply(block, (Tile){.is_half = true});
    else
        multiply(block, (Tile){.is_half = false});
    gemm_second_pass(block);
}
