// Convolution in groups that are narrower than a vector. Each lane is one output channel, and takes
// the inputs of its group in turn, by permutation. One permuted pixel serves three taps.
#include "kernels/epilogue.h"

enum { LONGEST_RUN = 8, MOST_PIXELS = 2 * LONGEST_RUN + 1 };

TEMPLATE Vec permuted(Vec x, Words lanes) {
#if __has_builtin(__builtin_shuffle)
    return __builtin_shuffle(x, lanes);
#else
    Vec result;
    for (int i = 0; i < LANES; i++)
        result[i] = x[lanes[i]];
    return result;
#endif
}

// The pixels under a run of outputs, with zeros for the padding.
static __attribute__((noinline)) void read_pixels(const GroupedLine *line, Vec *pixels, int channel,
                                                  int64_t first, int span) {
    const int count = line->channels - channel;
    const int64_t left = first * line->stride - line->padding, step = line->input_pixel_step;
    const int64_t begin = left < 0 ? -left : 0, end = line->input_width - left;
    for (int64_t y = 0; y < line->rows; y++, pixels += MOST_PIXELS) {
        const float *row = line->input + y * line->input_row_step + channel;
        int64_t i = 0;
        for (; i < begin && i < span; i++)
            pixels[i] = vec_zero();
        for (const int64_t inside = end < span ? end : span; i < inside; i++)
            pixels[i] = vec_load_n(row + (left + i) * step, count);
        for (; i < span; i++)
            pixels[i] = vec_zero();
    }
}

TEMPLATE void convolve_run(const GroupedLine *line, const Vec *pixels, const float *weights,
                           int run, int stride, Vec *results) {
    static const uint32_t POSITIONS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int64_t row_size = vectors_for(line->channels) * LANES;
    Vec sums[LONGEST_RUN] = {0};
    for (int64_t y = 0; y < line->rows;
         y++, pixels += MOST_PIXELS, weights += GROUPED_TAPS * row_size) {
        Words lanes = (Words)vec_load(POSITIONS) & -(uint32_t)line->group_size;
        const float *w = weights;
        for (int k = 0; k < line->group_size; k++, lanes += 1, w += line->taps * row_size) {
            const Vec taps[] = {vec_load(w), vec_load(w + row_size), vec_load(w + 2 * row_size)};
            UNROLLED
            for (int i = 0; i < (run - 1) * stride + GROUPED_TAPS; i++) {
                const Vec x = permuted(pixels[i], lanes);
                UNROLLED
                for (int tap = 0; tap < GROUPED_TAPS; tap++) {
                    if (i >= tap && (i - tap) % stride == 0 && (i - tap) / stride < run)
                        sums[(i - tap) / stride] = vec_fma(x, taps[tap], sums[(i - tap) / stride]);
                }
            }
        }
    }
    UNROLLED
    for (int i = 0; i < run; i++)
        results[i] = sums[i];
}

static __attribute__((noinline)) void convolve(const GroupedLine *line, int channel, int64_t first,
                                               int run, Vec *sums) {
    Vec pixels[GROUPED_TAPS * MOST_PIXELS];
    read_pixels(line, pixels, channel, first, (LONGEST_RUN - 1) * line->stride + GROUPED_TAPS);
    if (line->stride == 2)
        convolve_run(line, pixels, line->weights + channel, LONGEST_RUN, 2, sums);
    else if (run == LONGEST_RUN || LANES < 8)
        convolve_run(line, pixels, line->weights + channel, LONGEST_RUN, 1, sums);
    else
        convolve_run(line, pixels, line->weights + channel, LONGEST_RUN - 1, 1, sums);
}

void KERNEL(grouped)(const GroupedLine *shared) {
    const GroupedLine line = *shared;
    const int run = depthwise_run(line.width);
    for (int channel = 0; channel < line.channels; channel += LANES) {
        const int count = line.channels - channel;
        const Finish finish = finish_load(line.epilogue, channel, count);
        for (int64_t first = 0; first < line.width; first += run) {
            Vec sums[LONGEST_RUN];
            convolve(shared, channel, first, run, sums);
            for (int i = 0; i < run && first + i < line.width; i++)
                finish_store(&finish, sums[i], line.output, line.epilogue->residual,
                             (first + i) * line.output_pixel_step + channel, count);
        }
    }
    if (epilogue_has_second_pass(line.epilogue))
        epilogue_second_pass(line.epilogue, (Target){line.output, line.output_pixel_step},
                             (Extent){line.width, line.channels});
}
