#include "devices/cpu/weights/prepacked.h"

Panel decode_panel(const Kernels *kernels, const Prepacked *b, int64_t column, int columns,
                   Span rows, float *scratch) {
    const int64_t step_rows = b->pair_scales ? STRIP_STEP / 2 : STRIP_STEP;
    const int64_t row_size = panel_row_size(kernels, columns);
    const int64_t first_step = rows.begin / step_rows;
    for (int lane = 0; lane < columns; lane += kernels->lanes)
        kernels->decode(&b->strips,
                        &(Decoding){column + lane, first_step,
                                    ceil_div(rows.end, step_rows) - first_step, scratch + lane,
                                    row_size,
                                    b->pair_scales ? b->pair_scales + column + lane : NULL});
    return (Panel){scratch + rows.begin % step_rows * row_size, false};
}

void apply_gate(const Kernels *kernels, const Prepacked *b, Target to, float *sums, int64_t count) {
    const int width = kernels->panel_width;
    const Extent halves = {count, width / 2};
    kernels->activate(&b->gate, (Target){sums, width}, (Source){sums, width}, halves);
    kernels->binary(BINARY_MULTIPLY, to, (Source){sums, width}, (Source){sums + width / 2, width},
                    halves);
}
