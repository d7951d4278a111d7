// Depthwise convolution: a vector of channels at a time, over a run of outputs, so that each input
// is loaded once for all the taps of a kernel row that read it. Runs go down a few rows, whose
// inputs then stay in the nearest cache however wide the picture is. Padding is passed over.
#include "kernels/epilogue.h"

enum { LONGEST_RUN = 8, SHORTEST_RUN = 4, WIDEST_KERNEL = 7, ROWS_AT_ONCE = 8 };
enum { MASKS_ARE_FREE = LANES == 16 };

// The sizes that each copy of the loop is compiled for. A width of 0 takes any window. With
// another, runs are whole, and only the outer half of a window may be padding.
typedef struct {
    int outputs, width, stride;
} Run;

typedef struct {
    int64_t begin, end;
} Range;

// One run of one vector of channels, in any row. Addresses may start in the padding.
typedef struct {
    int64_t x, left; // of its first output, and of that one's first tap
    int channel, count;
    Range inside; // the pixels under the run that are not padding
    uintptr_t input;
    size_t pixel_bytes, weight_bytes;
} Strip;

TEMPLATE Vec load_pixel(Run run, const Strip *strip, uintptr_t address) {
    const void *pixel = (const void *)address; // NOLINT(performance-no-int-to-ptr)
    return MASKS_ARE_FREE || !run.width ? vec_load_n(pixel, strip->count) : vec_load(pixel);
}

TEMPLATE void add_row(Run run, const Strip *strip, uintptr_t pixel, const char *weights,
                      Vec *sums) {
    const int span = (run.outputs - 1) * run.stride + run.width;
    Vec taps[WIDEST_KERNEL];
    UNROLLED
    for (int tap = 0; tap < run.width; tap++)
        taps[tap] = vec_load(weights + tap * strip->weight_bytes);
    UNROLLED
    for (int i = 0; i < span; i++, pixel += strip->pixel_bytes) {
        __asm__("" : "+r"(pixel)); // or the compiler keeps every address, and runs out of registers
        if ((i < run.width / 2 && __builtin_expect(i < strip->inside.begin, false)) ||
            (i >= span - run.width / 2 && __builtin_expect(i >= strip->inside.end, false)))
            continue;
        const Vec x = vec_held(load_pixel(run, strip, pixel));
        UNROLLED
        for (int tap = 0; tap < run.width; tap++) {
            const int output = (i - tap) / run.stride;
            if (i >= tap && (i - tap) % run.stride == 0 && output < run.outputs)
                sums[output] = vec_fma(x, taps[tap], sums[output]);
        }
    }
}

TEMPLATE void add_any_row(const DepthwiseBlock *block, Run run, const Strip *strip, uintptr_t row,
                          const char *weights, Vec *sums) {
    for (int64_t tap = 0; tap < block->kernel[1]; tap++, weights += strip->weight_bytes) {
        const Vec weight = vec_load(weights);
        int64_t x = tap * block->dilation[1];
        UNROLLED
        for (int i = 0; i < run.outputs; i++, x += block->stride[1]) {
            __asm__("" : "+r"(x));
            if ((uint64_t)(strip->left + x) < (uint64_t)block->input_width)
                sums[i] =
                    vec_fma(load_pixel(run, strip, row + x * strip->pixel_bytes), weight, sums[i]);
        }
    }
}

// All loads come first: after a store, one that is a multiple of 4 KB away would have to wait.
TEMPLATE void store_run(const DepthwiseBlock *block, Run run, const Strip *strip,
                        const Finish *finish, int64_t offset, Vec *sums) {
    const int64_t outputs = run.width ? run.outputs : block->width - strip->x;
    const int64_t step = block->output_pixel_step;
    const float *residual = block->epilogue->residual;
    finish_scale(finish, 1, sums, run.outputs);
    if (__builtin_expect(residual != NULL, false)) {
        UNROLLED
        for (int i = 0; i < run.outputs; i++)
            if (i < outputs)
                sums[i] += vec_load_n(residual + offset + i * step, strip->count);
    }
    finish_activate(finish, 1, sums, run.outputs);
    float *output = block->output + offset;
    for (int i = 0; block->output_is_cold && i < run.outputs; i++)
        __builtin_prefetch(output + 2 * block->output_row_step + i * step, 1);
    UNROLLED
    for (int i = 0; i < run.outputs; i++, output += step) {
        __asm__("" : "+r"(output));
        if (i < outputs)
            vec_store_n(output, sums[i], strip->count);
    }
}

TEMPLATE void convolve_strip(const DepthwiseBlock *block, Run run, const Strip *strip, Range rows) {
    const Finish finish = finish_load(block->epilogue, strip->channel, strip->count);
    const size_t line_bytes = block->input_row_step * sizeof(float);
    const size_t kernel_row_bytes =
        (run.width ? run.width : block->kernel[1]) * strip->weight_bytes;
    const char *first_weights = (const char *)(block->weights + strip->channel);
    const char *last_weights = first_weights + block->kernel[0] * kernel_row_bytes;
    const int64_t corner = strip->x * block->output_pixel_step + strip->channel;
    for (int64_t y = rows.begin; y < rows.end; y++) {
        Vec sums[LONGEST_RUN] = {0};
        uint64_t line = block->origin[0] + y * block->stride[0];
        for (const char *weights = first_weights; weights != last_weights;
             weights += kernel_row_bytes, line += block->dilation[0]) {
            if (line >= (uint64_t)block->input_height)
                continue;
            const int64_t place =
                (int64_t)line - ((int64_t)line < block->wrapped_line ? 0 : block->ring_lines);
            const uintptr_t row = strip->input + place * line_bytes;
            if (run.width)
                add_row(run, strip, row, weights, sums);
            else
                add_any_row(block, run, strip, row, weights, sums);
        }
        store_run(block, run, strip, &finish, corner + y * block->output_row_step, sums);
    }
}

// A last run that has to be whole overlaps the one before.
TEMPLATE void convolve_strips(const DepthwiseBlock *block, Run run, Range rows, Range channels) {
    Strip strip = {.pixel_bytes = block->input_pixel_step * sizeof(float),
                   .weight_bytes = block->weight_step * sizeof(float)};
    for (int64_t x = 0; x < block->width; x += run.outputs) {
        strip.x = run.width && x + run.outputs > block->width ? block->width - run.outputs : x;
        strip.left = block->origin[1] + strip.x * block->stride[1];
        strip.inside = (Range){-strip.left, block->input_width - strip.left};
        for (strip.channel = (int)channels.begin; strip.channel < channels.end;
             strip.channel += LANES) {
            strip.count = (int)channels.end - strip.channel;
            strip.input =
                (uintptr_t)(block->input + strip.channel) + strip.left * strip.pixel_bytes;
            convolve_strip(block, run, &strip, rows);
        }
    }
}

static int run_for(int64_t width) {
    return width < 7 ? SHORTEST_RUN : depthwise_run(width);
}

TEMPLATE void convolve(const DepthwiseBlock *block, Range rows, Range channels, int width,
                       int stride) {
    switch (run_for(block->width)) {
    case SHORTEST_RUN:
        convolve_strips(block, (Run){SHORTEST_RUN, width, stride}, rows, channels);
        break;
    case 7: convolve_strips(block, (Run){7, width, stride}, rows, channels); break;
    default: convolve_strips(block, (Run){8, width, stride}, rows, channels);
    }
}

static bool has_whole_runs(const DepthwiseBlock *block) {
    const int64_t half = block->kernel[1] / 2;
    const int64_t end = block->origin[1] + (block->width - 1) * block->stride[1] + block->kernel[1];
    const bool may_overlap = block->epilogue->residual != block->output;
    return block->width >= SHORTEST_RUN && block->dilation[1] == 1 && block->origin[1] >= -half &&
           end <= block->input_width + half &&
           (may_overlap || block->width % run_for(block->width) == 0);
}

// The usual windows have loops of their own. Returns how many channels those take.
static __attribute__((noinline)) int64_t convolve_usual(const DepthwiseBlock *block, Range rows) {
    const Range channels = {0, MASKS_ARE_FREE ? block->channels : block->channels & -LANES};
    const int64_t width = has_whole_runs(block) ? block->kernel[1] : 0;
    const int64_t stride = block->stride[1];
    if (width == 3 && stride == 1)
        convolve(block, rows, channels, 3, 1);
    else if (width == 3 && stride == 2)
        convolve(block, rows, channels, 3, 2);
    else if (width == 5 && stride == 1)
        convolve(block, rows, channels, 5, 1);
    else if (width == 5 && stride == 2)
        convolve(block, rows, channels, 5, 2);
    else if (width == 7 && stride == 1)
        convolve(block, rows, channels, 7, 1);
    else
        return 0;
    return channels.end;
}

static void convolve_rows(const DepthwiseBlock *block, Range rows) {
    const Range rest = {convolve_usual(block, rows), block->channels};
    if (rest.begin < rest.end && block->width <= SHORTEST_RUN)
        convolve_strips(block, (Run){SHORTEST_RUN}, rows, rest);
    else if (rest.begin < rest.end)
        convolve_strips(block, (Run){LONGEST_RUN}, rows, rest);
    for (int64_t y = rows.begin; epilogue_has_second_pass(block->epilogue) && y < rows.end; y++)
        epilogue_second_pass(
            block->epilogue,
            (Target){block->output + y * block->output_row_step, block->output_pixel_step},
            (Extent){block->width, block->channels});
}

void KERNEL(depthwise)(const DepthwiseBlock *block) {
    const int64_t parts = (block->height + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
    for (int64_t i = 0; i < parts; i++)
        convolve_rows(block, (Range){block->height * i / parts, block->height * (i + 1) / parts});
}
