// YUV 4:2:0 to RGB. The loops that store have a fixed length, so that the compiler vectorises them.
#include "kernels/simd.h"

#include <string.h>

enum { RUN = 64, CHANNELS = 3 };

typedef uint64_t Pairs __attribute__((vector_size(sizeof(Vec))));
typedef float Planes[CHANNELS][RUN];

TEMPLATE Vec read_samples(const void *from, int64_t index, bool has_bytes) {
    return has_bytes ? vec_load_u8((const uint8_t *)from + index)
                     : vec_load((const char *)from + index * sizeof(float));
}

// U and V in turn, for the vector of pixels that starts at `pixel`.
TEMPLATE Vec read_chroma(const ColorLine *line, int pixel, bool has_bytes) {
    if (!line->v)
        return read_samples(line->u, pixel, has_bytes);
    const int first = pixel / 2 & -LANES;
    const Vec u = read_samples(line->u, first, has_bytes);
    const Vec v = read_samples(line->v, first, has_bytes);
    return pixel & LANES ? vec_zip_high(u, v) : vec_zip_low(u, v);
}

static void convert_run(Planes planes, const ColorLine *line, const ColorMatrix *shared) {
    const ColorMatrix matrix = *shared;
    const bool has_bytes = line->has_bytes;
    const Vec rounding = vec_splat(has_bytes ? 0.5005F : 0); // halves go up, whatever f32 does
    for (int i = 0; i < RUN; i += LANES) {
        const Vec y = read_samples(line->y, i, has_bytes) - matrix.luma_zero;
        const Pairs chroma = (Pairs)(read_chroma(line, i, has_bytes) - matrix.chroma_zero);
        const Pairs firsts = chroma & UINT32_MAX, seconds = chroma >> 32;
        const Vec u = (Vec)(firsts | firsts << 32), v = (Vec)(seconds | seconds << 32);
        UNROLLED
        for (int c = 0; c < CHANNELS; c++) {
            const float *factors = matrix.thousandths[c];
            const Vec sum = vec_fma(y, vec_splat(factors[0]),
                                    vec_fma(u, vec_splat(factors[1]), v * factors[2]));
            vec_store(planes[c] + i, vec_clamp(vec_fma(sum, vec_splat(0.001F), rounding),
                                               vec_zero(), vec_splat(UINT8_MAX)));
        }
    }
}

static void store_floats(float *restrict to, int64_t plane_step, Planes planes) {
    if (plane_step) {
        for (int c = 0; c < CHANNELS; c++)
            for (int i = 0; i < RUN; i += LANES)
                vec_store(to + c * plane_step + i, vec_load(planes[c] + i));
        return;
    }
    for (int64_t i = 0; i < RUN; i++) {
        to[CHANNELS * i] = planes[0][i];
        to[CHANNELS * i + 1] = planes[1][i];
        to[CHANNELS * i + 2] = planes[2][i];
    }
}

static void store_bytes(uint8_t *restrict to, int64_t plane_step, Planes planes) {
    uint8_t bytes[CHANNELS][RUN];
    for (int c = 0; c < CHANNELS; c++)
        for (int i = 0; i < RUN; i++)
            bytes[c][i] = (uint8_t)(int32_t)planes[c][i];
    if (plane_step) {
        for (int c = 0; c < CHANNELS; c++)
            memcpy(to + c * plane_step, bytes[c], RUN);
        return;
    }
    for (int64_t i = 0; i < RUN; i++) {
        to[CHANNELS * i] = bytes[0][i];
        to[CHANNELS * i + 1] = bytes[1][i];
        to[CHANNELS * i + 2] = bytes[2][i];
    }
}

// The run of the line that starts at this pixel.
static __attribute__((noinline)) void convert_at(ColorLine line, const ColorMatrix *matrix,
                                                 int64_t pixel) {
    const int64_t offset = pixel * (line.has_bytes ? 1 : (int64_t)sizeof(float));
    line.y += offset;
    line.u += line.v ? offset / 2 : offset;
    line.v = line.v ? line.v + offset / 2 : NULL;
    void *to = line.rgb + (line.plane_step ? offset : CHANNELS * offset);
    _Alignas(Vec) Planes planes;
    convert_run(planes, &line, matrix);
    if (line.has_bytes)
        store_bytes(to, line.plane_step, planes);
    else
        store_floats(to, line.plane_step, planes);
}

// A line that is shorter than a run goes by way of a padded copy.
static __attribute__((cold)) void convert_short(const ColorLine *line, const ColorMatrix *matrix,
                                                int64_t pixels) {
    const int64_t size = line->has_bytes ? 1 : sizeof(float), bytes = pixels * size;
    Planes yuv = {0}, rgb;
    ColorLine padded = *line;
    padded.y = memcpy(yuv[0], line->y, bytes);
    padded.u = memcpy(yuv[1], line->u, line->v ? bytes / 2 : bytes);
    padded.v = line->v ? memcpy(yuv[2], line->v, bytes / 2) : NULL;
    padded.rgb = (char *)rgb;
    padded.plane_step = line->plane_step ? RUN : 0;
    convert_at(padded, matrix, 0);
    const int64_t step = line->plane_step ? line->plane_step : pixels;
    for (int c = 0; c < CHANNELS; c++)
        memcpy(line->rgb + c * step * size,
               padded.rgb + c * (line->plane_step ? RUN : pixels) * size, bytes);
}

// The number of pixels is even. Results are clamped to the range of a byte.
void KERNEL(yuv_to_rgb)(const ColorLine *line, const ColorMatrix *matrix, int64_t pixels) {
    if (pixels < RUN) {
        convert_short(line, matrix, pixels);
        return;
    }
    // The last run overlaps the one before.
    for (int64_t i = 0; i < pixels; i += RUN)
        convert_at(*line, matrix, i < pixels - RUN ? i : pixels - RUN);
}
