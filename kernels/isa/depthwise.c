// Depthwise convolution: a vector of channels at a time, over a run of outputs in one or two rows,
// so that each input is loaded once for all the taps of a kernel row that read it.
#include "kernels/epilogue.h"

enum { LONGEST_RUN = 8, WIDEST_KERNEL = 7, MOST_ROWS = ACCUMULATORS >= 2 * LONGEST_RUN ? 2 : 1 };

// The sizes that each copy of the loop is compiled for. A width of 0 takes any window.
typedef struct {
    int outputs, width, stride, rows;
} Run;

typedef Vec Sums[MOST_ROWS][LONGEST_RUN];

// Steps in the input.
typedef struct {
    int64_t pixel, output_row;
} Steps;

TEMPLATE void add_row(Run run, const float *input, const float *weights, Steps steps, Sums sums) {
    Vec taps[WIDEST_KERNEL];
    UNROLLED
    for (int tap = 0; tap < run.width; tap++)
        taps[tap] = vec_load(weights + tap * steps.pixel);
    UNROLLED
    for (int i = 0; i < (run.outputs - 1) * run.stride + run.width; i++, input += steps.pixel) {
        __asm__("" : "+r"(input)); // or the compiler keeps every address, and runs out of registers
        UNROLLED
        for (int r = 0; r < run.rows; r++) {
            const Vec x = vec_held(vec_load(input + r * steps.output_row));
            UNROLLED
            for (int tap = 0; tap < run.width; tap++) {
                const int output = (i - tap) / run.stride;
                if (i >= tap && (i - tap) % run.stride == 0 && output < run.outputs)
                    sums[r][output] = vec_fma(x, taps[tap], sums[r][output]);
            }
        }
    }
}

TEMPLATE void add_any_row(const DepthwiseBlock *block, Run run, const float *input,
                          const float *weights, Steps steps, Sums sums) {
    for (int64_t tap = 0; tap < block->kernel[1]; tap++) {
        const Vec weight = vec_load(weights + tap * steps.pixel);
        const float *pixel = input + tap * block->dilation[1] * steps.pixel;
        UNROLLED
        for (int i = 0; i < run.outputs; i++, pixel += block->stride[1] * steps.pixel) {
            UNROLLED
            for (int r = 0; r < run.rows; r++)
                sums[r][i] = vec_fma(vec_load(pixel + r * steps.output_row), weight, sums[r][i]);
        }
    }
}

TEMPLATE void store_run(const DepthwiseBlock *block, Run run, const Finish *finish, Sums sums,
                        int64_t offset, int64_t outputs, const float *residual, int count) {
    UNROLLED
    for (int i = 0; i < run.outputs; i++, offset += block->output_pixel_step) {
        __asm__("" : "+r"(offset));
        UNROLLED
        for (int r = 0; r < run.rows; r++)
            if (i < outputs)
                finish_store(finish, sums[r][i], block->output, residual,
                             offset + r * block->output_row_step, count);
    }
}

// One vector of channels, along whole rows.
TEMPLATE void convolve_vector(const DepthwiseBlock *block, Run run, int64_t y, int channel) {
    const Steps steps = {vectors_for(block->channels) * LANES,
                         block->stride[0] * block->input_row_step};
    const int count = block->channels - channel;
    const Finish finish = finish_load(block->epilogue, channel, count);
    const float *residual = block->epilogue->residual;
    for (int64_t x = 0; x < block->width; x += run.outputs) {
        const float *input =
            block->input + y * steps.output_row + x * block->stride[1] * steps.pixel + channel;
        const float *weights = block->weights + channel;
        Sums sums;
        UNROLLED
        for (int i = 0; i < run.rows * run.outputs; i++)
            sums[i / run.outputs][i % run.outputs] = vec_zero();
        for (int64_t row = 0; row < block->kernel[0]; row++) {
            if (run.width)
                add_row(run, input, weights, steps, sums);
            else
                add_any_row(block, run, input, weights, steps, sums);
            input += block->dilation[0] * block->input_row_step;
            weights += block->kernel[1] * steps.pixel;
        }
        const int64_t offset = y * block->output_row_step + x * block->output_pixel_step + channel;
        if (!residual && count >= LANES)
            store_run(block, run, &finish, sums, offset, block->width - x, NULL, LANES);
        else
            store_run(block, run, &finish, sums, offset, block->width - x, residual, count);
    }
}

static void finish_rows(const DepthwiseBlock *block, int64_t y, int rows) {
    const Extent extent = {block->width, block->channels};
    for (int64_t row = y; row < y + rows; row++) {
        const Target done = {block->output + row * block->output_row_step,
                             block->output_pixel_step};
        const Target next = {done.data + MOST_ROWS * block->output_row_step, done.row_step};
        if (epilogue_has_second_pass(block->epilogue))
            epilogue_second_pass(block->epilogue, done, extent);
        if (block->output_is_cold && row + MOST_ROWS < block->height)
            KERNEL(claim)(next, extent);
    }
}

TEMPLATE void convolve_rows(const DepthwiseBlock *shared, int outputs, int width, int stride) {
    const DepthwiseBlock block = *shared; // a copy that no store can alias
    for (int64_t y = 0; y < block.height; y += MOST_ROWS) {
        const bool is_full = y + MOST_ROWS <= block.height;
        for (int channel = 0; channel < block.channels; channel += LANES) {
            if (is_full)
                convolve_vector(&block, (Run){outputs, width, stride, MOST_ROWS}, y, channel);
            else
                convolve_vector(&block, (Run){outputs, width, stride, 1}, y, channel);
        }
        finish_rows(shared, y, is_full ? MOST_ROWS : 1);
    }
}

TEMPLATE void convolve(const DepthwiseBlock *block, int width, int stride) {
    if (depthwise_run(block->width) == 7)
        convolve_rows(block, 7, width, stride);
    else
        convolve_rows(block, 8, width, stride);
}

void KERNEL(depthwise)(const DepthwiseBlock *block) {
    const int64_t width = block->dilation[1] == 1 ? block->kernel[1] : 0;
    const int64_t stride = block->stride[1];
    if (width == 3 && stride == 1)
        convolve(block, 3, 1);
    else if (width == 3 && stride == 2)
        convolve(block, 3, 2);
    else if (width == 5 && stride == 1)
        convolve(block, 5, 1);
    else if (width == 5 && stride == 2)
        convolve(block, 5, 2);
    else if (width == 7 && stride == 1)
        convolve(block, 7, 1);
    else
        convolve(block, 0, 0);
}
