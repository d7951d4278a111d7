// A separable filter: across, then down, rounding to 8 bits after each. Models are trained on
// pictures that Pillow resized, so the weights and the rounding are chosen to give its pixels.
// Where Pillow takes the passes in the other order, only the rounding between them differs.
#include "core/inline.h"
#include "core/integer.h"
#include "tools/common/image.h"

#include <math.h>
#include <string.h>

enum { FRACTION_BITS = 22, HALF = 1 << (FRACTION_BITS - 1) };

// The source pixels that make one resized pixel, along one axis.
typedef struct {
    int first, count;
    int32_t *weights;
} Taps;

// The part of one axis that falls on the canvas.
typedef struct {
    int start, length;
    int source_start, source_length; // what its taps reach
    Taps *taps;
} Axis;

static double filter_weight(Filter filter, double distance) {
    const double x = fabs(distance);
    if (filter == FILTER_BILINEAR)
        return fmax(1 - x, 0);
    if (x < 1) // Keys' cubic, with a = -0.5
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

static bool make_taps(Filter filter, int source_size, double step, int position, Arena *arena,
                      Taps *taps) {
    const double centre = (position + 0.5) * step;
    const double spread = fmax(step, 1);
    const double reach = filter == FILTER_BICUBIC ? 2 * spread : spread;
    if (filter == FILTER_NEAREST) {
        *taps = (Taps){(int)fmin(centre, source_size - 1), 1};
        taps->weights = arena_copy(arena, &(int32_t){1 << FRACTION_BITS}, 1, sizeof(int32_t));
        return taps->weights;
    }
    taps->first = (int)fmax(centre - reach + 0.5, 0);
    taps->count = (int)fmin(centre + reach + 0.5, source_size) - taps->first;
    taps->weights = ARENA_NEW(arena, int32_t, taps->count);
    const double offset = taps->first + 0.5 - centre;
    double total = 0;
    for (int i = 0; i < taps->count; i++)
        total += filter_weight(filter, (offset + i) / spread);
    for (int i = 0; taps->weights && i < taps->count; i++)
        taps->weights[i] = (int32_t)lround(filter_weight(filter, (offset + i) / spread) / total *
                                           (1 << FRACTION_BITS));
    return taps->weights;
}

static bool plan_axis(Filter filter, int source_size, int start, int size, int canvas_size,
                      Arena *arena, Axis *axis) {
    axis->start = (int)max_i64(start, 0);
    axis->length = (int)max_i64(min_i64((int64_t)start + size, canvas_size) - axis->start, 0);
    axis->taps = ARENA_NEW(arena, Taps, axis->length);
    for (int i = 0; axis->taps && i < axis->length; i++)
        if (!make_taps(filter, source_size, (double)source_size / size, axis->start - start + i,
                       arena, &axis->taps[i]))
            return false;
    if (axis->taps && axis->length) {
        const Taps *last = &axis->taps[axis->length - 1];
        axis->source_start = axis->taps->first;
        axis->source_length = last->first + last->count - axis->source_start;
    }
    return axis->taps;
}

// A pixel to a lane, with a channel to a byte. Going down, the lanes are neighbouring columns, and
// going across they are neighbouring rows, so both passes are the same sum of whole vectors.
enum { LANES = 8 };
typedef int32_t Pixels __attribute__((vector_size(4 * LANES), aligned(4)));

// These are inlined with a constant channel count, so that the sums stay in registers.
ALWAYS_INLINE void blend(const Pixels *from, size_t stride, const Taps *taps, int channels,
                         Pixels *to) {
    Pixels sums[3] = {0};
    for (int i = 0; i < taps->count; i++, from += stride) {
#pragma GCC unroll 3
        for (int channel = 0; channel < channels; channel++)
            sums[channel] += (*from >> (8 * channel) & 255) * taps->weights[i];
    }
    *to = (Pixels){0};
#pragma GCC unroll 3
    for (int channel = 0; channel < channels; channel++) {
        Pixels level = (sums[channel] + (int32_t)HALF) >> FRACTION_BITS;
        level &= ~(level >> 31);
        level |= (255 - level) >> 31;
        *to |= (level & 255) << (8 * channel);
    }
}

// One load is quicker than three, but takes a byte of the next pixel along.
ALWAYS_INLINE int32_t load_pixel(const uint8_t *pixel, int channels, bool has_next) {
    int32_t value = 0;
    memcpy(&value, pixel, channels == 3 && has_next ? 4 : channels);
    return value;
}

ALWAYS_INLINE void load_columns(const uint8_t *const rows[LANES], int count, int channels,
                                Pixels *columns) {
    for (int x = 0; x + 1 < count; x++) {
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            memcpy((int32_t *)&columns[x] + lane,
                   &(int32_t){load_pixel(rows[lane] + x * channels, channels, true)}, 4);
    }
    for (int lane = 0; lane < LANES; lane++)
        columns[count - 1][lane] = load_pixel(rows[lane] + (count - 1) * channels, channels, false);
}

typedef struct {
    const Image *image;
    Image *canvas;
    Axis across, down;
    Pixels *columns;  // of a band of source rows
    Pixels *narrowed; // the source rows after the first pass, in whole bands
    size_t stride;    // of those
} Resizer;

ALWAYS_INLINE void resize_across(const Resizer *resizer, int channels) {
    const Axis *across = &resizer->across, *down = &resizer->down;
    for (int y = 0; y < down->source_length; y += LANES) {
        const uint8_t *rows[LANES];
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] =
                image_pixel(resizer->image, across->source_start,
                            down->source_start + (int)min_i64(y + lane, down->source_length - 1));
        load_columns(rows, across->source_length, channels, resizer->columns);
        for (int x = 0; x < across->length; x++) {
            const Taps *taps = &across->taps[x];
            Pixels column;
            blend(resizer->columns + (taps->first - across->source_start), 1, taps, channels,
                  &column);
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++)
                ((int32_t *)(resizer->narrowed + (y + lane) * resizer->stride))[x] = column[lane];
        }
    }
}

ALWAYS_INLINE void resize_down(const Resizer *resizer, int channels) {
    const Axis *across = &resizer->across, *down = &resizer->down;
    for (int y = 0; y < down->length; y++) {
        const Taps *taps = &down->taps[y];
        const Pixels *from =
            resizer->narrowed + (taps->first - down->source_start) * resizer->stride;
        uint8_t *to = image_pixel(resizer->canvas, across->start, down->start + y);
        for (int x = 0; x < across->length; x += LANES) {
            Pixels row;
            blend(from++, resizer->stride, taps, channels, &row);
            for (int lane = 0; lane < LANES && x + lane < across->length; lane++, to += channels)
                memcpy(to, (const int32_t *)&row + lane, channels);
        }
    }
}

ALWAYS_INLINE void run_passes(const Resizer *resizer) {
    if (resizer->image->channels == 3) {
        resize_across(resizer, 3);
        resize_down(resizer, 3);
    } else {
        resize_across(resizer, 1);
        resize_down(resizer, 1);
    }
}

#ifdef __x86_64__
// The baseline has no multiplication of 32-bit lanes.
__attribute__((target("avx2"))) static void run_passes_with_avx2(const Resizer *resizer) {
    run_passes(resizer);
}
#endif

static void run_best_passes(const Resizer *resizer) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        run_passes_with_avx2(resizer);
        return;
    }
#endif
    run_passes(resizer);
}

static Status resize(const Image *image, Filter filter, Rectangle place, Image *canvas,
                     Arena *arena, Error *error) {
    Resizer resizer = {image, canvas};
    Axis *across = &resizer.across, *down = &resizer.down;
    REQUIRE_MEMORY(
        plan_axis(filter, image->width, place.left, place.width, canvas->width, arena, across) &&
            plan_axis(filter, image->height, place.top, place.height, canvas->height, arena, down),
        error);
    if (across->length == 0 || down->length == 0)
        return OVR_OK;
    resizer.stride = round_up(across->length, LANES) / LANES;
    resizer.columns = ARENA_NEW(arena, Pixels, across->source_length);
    resizer.narrowed =
        ARENA_NEW(arena, Pixels, round_up(down->source_length, LANES) * (int64_t)resizer.stride);
    REQUIRE_MEMORY(resizer.columns && resizer.narrowed, error);
    run_best_passes(&resizer);
    return OVR_OK;
}

Status image_resize(const Image *image, Filter filter, Rectangle place, Image *canvas,
                    Error *error) {
    Arena arena = {0};
    const Status status = resize(image, filter, place, canvas, &arena, error);
    arena_free(&arena);
    return status;
}
