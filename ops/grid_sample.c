#include "ops/grid_sample.h"

#include "ops/resize.h"

#include <math.h>

// The pixel that stands in for one outside the image. With zero padding, it stays outside.
static int64_t padded_pixel(const GridSampleAttrs *attrs, int64_t pixel, int64_t extent) {
    if (attrs->padding == PADDING_ZEROS)
        return pixel;
    if (attrs->padding == PADDING_BORDER || extent == 1)
        return clamp_i64(pixel, 0, extent - 1);
    const int64_t period = 2 * (extent - attrs->align_corners);
    const int64_t phase = pixel - floor_div(pixel, period) * period;
    return phase < extent ? phase : period - phase - !attrs->align_corners;
}

SampleTaps grid_sample_taps(const GridSampleAttrs *attrs, double coordinate, int64_t extent) {
    static const int COUNTS[] = {[SAMPLE_BILINEAR] = 2, [SAMPLE_BICUBIC] = 4, [SAMPLE_NEAREST] = 1};
    const double farthest = 0x1p52;
    double x = attrs->align_corners ? (coordinate + 1) * (double)(extent - 1) / 2
                                    : ((coordinate + 1) * (double)extent - 1) / 2;
    x = x > farthest ? farthest : x < -farthest ? -farthest : x;
    if (attrs->mode == SAMPLE_NEAREST) // a grid in f32 can hit a tie no more closely than this
        x = nearbyintf((float)x);
    const int64_t first = saturating_truncate(floor(x)) - (attrs->mode == SAMPLE_BICUBIC);
    SampleTaps taps = {0};
    for (int64_t i = first; i < first + COUNTS[attrs->mode]; i++) {
        const int64_t pixel = padded_pixel(attrs, i, extent);
        const double distance = x - (double)i;
        if (pixel < 0 || pixel >= extent)
            continue;
        taps.pixels[taps.count] = pixel;
        taps.weights[taps.count++] = attrs->mode == SAMPLE_BICUBIC
                                         ? resize_cubic_weight(distance, -0.75)
                                         : 1 - fabs(distance);
    }
    return taps;
}
