// Pictures of 8-bit pixels: PNG and JPEG files, and resizing.
#pragma once

#include "core/memory.h"

typedef struct Image {
    int width, height;
    int channels;    // 1 for grey, 3 for RGB
    uint8_t *pixels; // row by row, with the channels interleaved
    // What decoding did that a user may not expect:
    bool dropped_alpha, dropped_low_bits, turned_upright;
    int halvings; // of each side, in a draft
} Image;

enum { MAX_IMAGE_SIDE = 1 << 20, MAX_IMAGE_PIXELS = 1 << 28 };

static inline uint8_t *image_pixel(const Image *image, int x, int y) {
    return image->pixels + ((size_t)y * image->width + x) * image->channels;
}

// A black image. Refuses sizes beyond the limits above.
Status image_create(int64_t width, int64_t height, int channels, Arena *arena, Image *image,
                    Error *error);
// Checks the size in a header against those limits, and against the most that its file could hold,
// so that a few bytes cannot claim a gigabyte.
Status image_check_claim(int64_t width, int64_t height, int64_t most_pixels, Error *error);
// Grey to RGB, or RGB to grey with BT.601's weights. May share the original's pixels.
Status image_convert(const Image *image, int channels, Arena *arena, Image *converted,
                     Error *error);

bool image_has_magic(const char *bytes, size_t size);
// Takes the contents of a PNG or JPEG file. As in Pillow and OpenCV, alpha, gamma and colour
// profiles are ignored. The picture is turned as its EXIF orientation says. A JPEG is halved up to
// three times, for as long as both sides keep `least_side` pixels: never, at MAX_IMAGE_SIDE.
Status image_decode(const char *bytes, size_t size, int least_side, Arena *arena, Image *image,
                    Error *error);
Status image_decode_png(const char *bytes, size_t size, Arena *arena, Image *image, Error *error);
Status image_decode_jpeg(const char *bytes, size_t size, int least_side, Arena *arena, Image *image,
                         Error *error);
// `exif` starts at the TIFF header.
Status image_turn_upright(const uint8_t *exif, size_t size, Arena *arena, Image *image,
                          Error *error);
Status image_write_png(const char *path, const Image *image, Error *error);

typedef enum Filter { FILTER_BILINEAR, FILTER_BICUBIC, FILTER_NEAREST } Filter;

// Where a picture lands on a canvas. It may overhang, and then is cropped.
typedef struct Rectangle {
    int left, top, width, height;
} Rectangle;

// Scales the image onto a canvas with the same channels, and leaves the rest of that as it is.
// Shrinking is antialiased, as in Pillow and torchvision.
Status image_resize(const Image *image, Filter filter, Rectangle place, Image *canvas,
                    Error *error);
