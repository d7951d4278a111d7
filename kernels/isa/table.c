#include "kernels/simd.h"

#define NAME_OF_(isa) #isa
#define NAME_OF(isa) NAME_OF_(isa)

_Static_assert((int)PANEL_WIDTH <= (int)WIDEST_PANEL, "callers size their rows by WIDEST_PANEL");

const Kernels KERNEL(kernels) = {.isa = NAME_OF(ISA),
                                 .lanes = LANES,
                                 .panel_width = PANEL_WIDTH,
                                 .tile_rows = ACCUMULATORS / PANEL_VECTORS,
                                 .few_tiles = FEW_TILES >= 4 ? FEW_TILES : 0,
#ifdef HAS_FOLDS
                                 .has_folds = true,
#endif
#ifdef HAS_PAIRS
                                 .has_pairs = true,
#endif
                                 FOR_EACH_FLOAT_KERNEL(KERNEL_ENTRY)};
