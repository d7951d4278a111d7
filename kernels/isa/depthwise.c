// Depthwise convolution: a vector of channels at a time, over a run of outputs, so that each input
// is loaded once for all the taps of a kernel row that read it. Runs go down a few rows, whose
// inputs then stay in the nearest cache however wide the picture is. Padding is passed over.
#include "kernels/epilogue.h"

enum { LONGEST_RUN = 8, WIDEST_KERNEL = 7, ROWS_AT_ONCE = 8 };
enum { MASKS_ARE_FREE = LANES == 16 };

// The sizes that each copy of the loop is compiled for. A width of 0 takes any window.
typedef struct {
    int outputs, width, stride;
} Run;

typedef struct {
    int64_t begin, end;
} Rows;

// One run of one vector of channels, in any row.
typedef struct {
    int64_t x, left; // of its first output, and of that one's first tap
    int channel, count;
    uint32_t inside; // a bit for each pixel under the run that is not padding
} Strip;

// `row` is the offset of the strip's first tap.
TEMPLATE void add_row(const DepthwiseBlock *block, Run run, Strip strip, int64_t row,
                      const float *weights, Vec *sums) {
    Vec taps[WIDEST_KERNEL];
    UNROLLED
    for (int tap = 0; tap < run.width; tap++)
        taps[tap] = vec_load(weights + tap * block->weight_step);
    uintptr_t pixel = (uintptr_t)block->input + row * sizeof(float); // may start in the padding
    UNROLLED
    for (int i = 0; i < (run.outputs - 1) * run.stride + run.width;
         i++, pixel += block->input_pixel_step * sizeof(float)) {
        // Or the compiler keeps every address and every bit, and runs out of registers.
        __asm__("" : "+r"(pixel), "+r"(strip.inside));
        if (__builtin_expect(!(strip.inside & 1U << i), false))
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const float *from = (const float *)pixel;
        const Vec x = vec_held(MASKS_ARE_FREE ? vec_load_n(from, strip.count) : vec_load(from));
        UNROLLED
        for (int tap = 0; tap < run.width; tap++) {
            const int output = (i - tap) / run.stride;
            if (i >= tap && (i - tap) % run.stride == 0 && output < run.outputs)
                sums[output] = vec_fma(x, taps[tap], sums[output]);
        }
    }
}

TEMPLATE void add_any_row(const DepthwiseBlock *block, Run run, Strip strip, int64_t row,
                          const float *weights, Vec *sums) {
    for (int64_t tap = 0; tap < block->kernel[1]; tap++) {
        const Vec weight = vec_load(weights + tap * block->weight_step);
        int64_t x = tap * block->dilation[1];
        UNROLLED
        for (int i = 0; i < run.outputs; i++, x += block->stride[1]) {
            if ((uint64_t)(strip.left + x) < (uint64_t)block->input_width)
                sums[i] = vec_fma(
                    vec_load_n(block->input + (row + x * block->input_pixel_step), strip.count),
                    weight, sums[i]);
        }
    }
}

// All loads come first: after a store, one that is a multiple of 4 KB away would have to wait.
TEMPLATE void store_run(const DepthwiseBlock *block, Run run, Strip strip, const Finish *finish,
                        int64_t y, Vec *sums) {
    const int64_t outputs = block->width - strip.x, step = block->output_pixel_step;
    const int64_t first = y * block->output_row_step + strip.x * step + strip.channel;
    const float *residual = block->epilogue->residual;
    UNROLLED
    for (int i = 0; i < run.outputs; i++)
        sums[i] = vec_fma(sums[i], finish->scale, finish->shift);
    if (__builtin_expect(residual != NULL, false)) {
        UNROLLED
        for (int i = 0; i < run.outputs; i++)
            if (i < outputs)
                sums[i] += vec_load_n(residual + first + i * step, strip.count);
    }
    finish_activate(finish, sums, run.outputs);
    int64_t offset = first;
    UNROLLED
    for (int i = 0; i < run.outputs; i++, offset += step) {
        __asm__("" : "+r"(offset));
        if (i >= outputs)
            break;
        vec_store_n(block->output + offset, sums[i], strip.count);
        if (block->output_is_cold)
            __builtin_prefetch(block->output + offset + 2 * block->output_row_step, 1);
    }
}

TEMPLATE void convolve_strip(const DepthwiseBlock *shared, Run run, Strip strip, Rows rows) {
    const DepthwiseBlock block = *shared; // a copy that no store can alias
    const Finish finish = finish_load(block.epilogue, strip.channel, strip.count);
    const int64_t corner = strip.left * block.input_pixel_step + strip.channel;
    for (int64_t y = rows.begin; y < rows.end; y++) {
        Vec sums[LONGEST_RUN] = {0};
        const float *weights = block.weights + strip.channel;
        int64_t line = block.origin[0] + y * block.stride[0];
        for (int64_t left = block.kernel[0]; left > 0;
             left--, line += block.dilation[0], weights += block.kernel[1] * block.weight_step) {
            if ((uint64_t)line >= (uint64_t)block.input_height)
                continue;
            if (run.width)
                add_row(&block, run, strip, corner + line * block.input_row_step, weights, sums);
            else
                add_any_row(&block, run, strip, corner + line * block.input_row_step, weights,
                            sums);
        }
        store_run(&block, run, strip, &finish, y, sums);
    }
}

TEMPLATE void convolve(const DepthwiseBlock *block, Strip strip, Rows rows, int width, int stride) {
    if (depthwise_run(block->width) == 7)
        convolve_strip(block, (Run){7, width, stride}, strip, rows);
    else
        convolve_strip(block, (Run){8, width, stride}, strip, rows);
}

static __attribute__((noinline)) void convolve_any(const DepthwiseBlock *block, const Strip *strip,
                                                   Rows rows) {
    const bool is_usual = block->dilation[1] == 1 && (MASKS_ARE_FREE || strip->count >= LANES);
    const int64_t width = is_usual ? block->kernel[1] : 0;
    const int64_t stride = block->stride[1];
    if (width == 3 && stride == 1)
        convolve(block, *strip, rows, 3, 1);
    else if (width == 3 && stride == 2)
        convolve(block, *strip, rows, 3, 2);
    else if (width == 5 && stride == 1)
        convolve(block, *strip, rows, 5, 1);
    else if (width == 5 && stride == 2)
        convolve(block, *strip, rows, 5, 2);
    else if (width == 7 && stride == 1)
        convolve(block, *strip, rows, 7, 1);
    else
        convolve(block, *strip, rows, 0, 0);
}

static uint32_t bits_below(int64_t count) {
    return count <= 0 ? 0 : count >= 32 ? UINT32_MAX : (1U << count) - 1;
}

static void convolve_rows(const DepthwiseBlock *block, Rows rows) {
    const int run = depthwise_run(block->width);
    for (Strip strip = {0}; strip.x < block->width; strip.x += run) {
        strip.left = block->origin[1] + strip.x * block->stride[1];
        strip.inside = bits_below(block->input_width - strip.left) & ~bits_below(-strip.left);
        for (strip.channel = 0; strip.channel < block->channels; strip.channel += LANES) {
            strip.count = block->channels - strip.channel;
            convolve_any(block, &strip, rows);
        }
    }
    for (int64_t y = rows.begin; epilogue_has_second_pass(block->epilogue) && y < rows.end; y++)
        epilogue_second_pass(
            block->epilogue,
            (Target){block->output + y * block->output_row_step, block->output_pixel_step},
            (Extent){block->width, block->channels});
}

void KERNEL(depthwise)(const DepthwiseBlock *block) {
    const int64_t parts = (block->height + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
    for (int64_t i = 0; i < parts; i++)
        convolve_rows(block, (Rows){block->height * i / parts, block->height * (i + 1) / parts});
}
