// A separable filter: across, then down, rounding to 8 bits after each. Models are trained on
// pictures that Pillow resized, so the weights and the rounding are chosen to give its pixels.
// Where Pillow takes the passes in the other order, only the rounding between them differs.
#include "core/integer.h"
#include "tools/common/image.h"

#include <math.h>

enum { FRACTION_BITS = 22, HALF = 1 << (FRACTION_BITS - 1) };

// The source pixels that make one resized pixel, along one axis.
typedef struct {
    int first, count;
    int32_t *weights;
} Taps;

// The part of one axis that falls on the canvas.
typedef struct {
    int start, length;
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
    return axis->taps;
}

static inline uint8_t to_pixel(int32_t sum) {
    return (uint8_t)clamp_i64((sum + HALF) >> FRACTION_BITS, 0, 255);
}

// Inlined with a constant channel count, so that the sums stay in registers.
static inline __attribute__((always_inline)) void
resize_across(const uint8_t *row, const Axis *across, int channels, uint8_t *to) {
    for (const Taps *taps = across->taps; taps < across->taps + across->length; taps++) {
        const uint8_t *pixel = row + (size_t)taps->first * channels;
        int32_t sums[3] = {0};
        for (int i = 0; i < taps->count; i++, pixel += channels) {
#pragma GCC unroll 3
            for (int channel = 0; channel < channels; channel++)
                sums[channel] += pixel[channel] * taps->weights[i];
        }
#pragma GCC unroll 3
        for (int channel = 0; channel < channels; channel++)
            *to++ = to_pixel(sums[channel]);
    }
}

// Blocks of a fixed width vectorise at -O2. Rows are padded to whole blocks.
enum { BLOCK = 16 };

static void resize_down(const uint8_t *rows, size_t stride, const Taps *taps, size_t size,
                        uint8_t *to) {
    for (size_t x = 0; x < size; x += BLOCK) {
        int32_t sums[BLOCK] = {0};
        for (int i = 0; i < taps->count; i++)
            for (int lane = 0; lane < BLOCK; lane++)
                sums[lane] += rows[i * stride + x + lane] * taps->weights[i];
        for (size_t lane = 0; lane < BLOCK && x + lane < size; lane++)
            to[x + lane] = to_pixel(sums[lane]);
    }
}

static Status resize(const Image *image, Filter filter, Rectangle place, Image *canvas,
                     Arena *arena, Error *error) {
    Axis across, down;
    REQUIRE_MEMORY(
        plan_axis(filter, image->width, place.left, place.width, canvas->width, arena, &across) &&
            plan_axis(filter, image->height, place.top, place.height, canvas->height, arena, &down),
        error);
    if (across.length == 0 || down.length == 0)
        return OVR_OK;
    const int first_row = down.taps[0].first;
    const Taps *last = &down.taps[down.length - 1];
    const int row_count = last->first + last->count - first_row;
    const size_t row_size = (size_t)across.length * image->channels;
    const size_t stride = round_up((int64_t)row_size, BLOCK);
    uint8_t *rows = arena_alloc(arena, row_count, stride);
    REQUIRE_MEMORY(rows, error);
    for (int y = 0; y < row_count; y++) {
        if (image->channels == 3)
            resize_across(image_pixel(image, 0, first_row + y), &across, 3, rows + y * stride);
        else
            resize_across(image_pixel(image, 0, first_row + y), &across, 1, rows + y * stride);
    }
    for (int y = 0; y < down.length; y++)
        resize_down(rows + (down.taps[y].first - first_row) * stride, stride, &down.taps[y],
                    row_size, image_pixel(canvas, across.start, down.start + y));
    return OVR_OK;
}

Status image_resize(const Image *image, Filter filter, Rectangle place, Image *canvas,
                    Error *error) {
    Arena arena = {0};
    const Status status = resize(image, filter, place, canvas, &arena, error);
    arena_free(&arena);
    return status;
}
