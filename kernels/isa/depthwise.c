// Depthwise convolution: a vector of channels at a time, over a run of outputs in one row, so that
// each input is loaded once for all the taps that read it.
#include "kernels/epilogue.h"

enum { LONGEST_RUN = 8, WIDEST_KERNEL = 7 };

// The sizes that each copy of the loop is compiled for. A width of 0 takes any window.
typedef struct {
    int outputs, width, stride;
} Run;

TEMPLATE void add_row(Run run, const float *input, const float *weights, int64_t step, Vec *sums) {
    Vec taps[WIDEST_KERNEL];
    UNROLLED
    for (int tap = 0; tap < run.width; tap++) {
        taps[tap] = vec_load(weights + tap * step);
    }
    UNROLLED
    for (int i = 0; i < (run.outputs - 1) * run.stride + run.width; i++) {
        const Vec x = vec_load(input);
        input += step;
        UNROLLED
        for (int tap = 0; tap < run.width; tap++) {
            const int output = (i - tap) / run.stride;
            if (i >= tap && (i - tap) % run.stride == 0 && output < run.outputs)
                sums[output] = vec_fma(x, taps[tap], sums[output]);
        }
    }
}

TEMPLATE void add_any_row(const DepthwiseBlock *block, Run run, const float *input,
                          const float *weights, int64_t step, Vec *sums) {
    for (int64_t tap = 0; tap < block->kernel[1]; tap++) {
        const Vec weight = vec_load(weights + tap * step);
        UNROLLED
        for (int i = 0; i < run.outputs; i++) {
            const int64_t pixel = i * block->stride[1] + tap * block->dilation[1];
            sums[i] = vec_fma(vec_load(input + pixel * step), weight, sums[i]);
        }
    }
}

TEMPLATE void convolve_run(const DepthwiseBlock *block, Run run, int64_t y, int64_t x,
                           int channel) {
    const int64_t step = vectors_for(block->channels) * LANES;
    const float *input = block->input + y * block->stride[0] * block->input_row_step +
                         x * block->stride[1] * step + channel;
    const float *weights = block->weights + channel;
    Vec sums[LONGEST_RUN];
    UNROLLED
    for (int i = 0; i < run.outputs; i++) {
        sums[i] = vec_zero();
    }
    for (int64_t row = 0; row < block->kernel[0]; row++) {
        if (run.width)
            add_row(run, input, weights, step, sums);
        else
            add_any_row(block, run, input, weights, step, sums);
        input += block->dilation[0] * block->input_row_step;
        weights += block->kernel[1] * step;
    }
    const int count = block->channels - channel;
    const Finish finish = finish_load(block->epilogue, channel, count);
    const int64_t offset = y * block->output_row_step + x * block->output_pixel_step + channel;
    UNROLLED
    for (int i = 0; i < run.outputs; i++) {
        if (x + i < block->width)
            finish_store(&finish, sums[i], block->output, block->epilogue->residual,
                         offset + i * block->output_pixel_step, count);
    }
}

TEMPLATE void convolve_rows(const DepthwiseBlock *shared, Run run) {
    // Copies that no store can alias stay in registers.
    const Epilogue epilogue = *shared->epilogue;
    DepthwiseBlock block = *shared;
    block.epilogue = &epilogue;
    for (int64_t y = 0; y < block.height; y++) {
        if (block.output_is_cold && y + 1 < block.height)
            KERNEL(claim)
            ((Target){block.output + (y + 1) * block.output_row_step, block.output_pixel_step},
             (Extent){block.width, block.channels});
        for (int64_t x = 0; x < block.width; x += run.outputs)
            for (int channel = 0; channel < block.channels; channel += LANES)
                convolve_run(&block, run, y, x, channel);
        if (epilogue_has_second_pass(shared->epilogue))
            epilogue_second_pass(
                shared->epilogue,
                (Target){block.output + y * block.output_row_step, block.output_pixel_step},
                (Extent){block.width, block.channels});
    }
}

TEMPLATE void convolve(const DepthwiseBlock *block, int width, int stride) {
    if (depthwise_run(block->width) == 7)
        convolve_rows(block, (Run){7, width, stride});
    else
        convolve_rows(block, (Run){8, width, stride});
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
