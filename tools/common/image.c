#include "tools/common/image.h"

#include "core/text.h"

#include <inttypes.h>
#include <string.h>

static Status check_size(int64_t width, int64_t height, Error *error) {
    REQUIRE(width > 0 && height > 0, error, "an image cannot be %" PRId64 "x%" PRId64, width,
            height);
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE || width * height > MAX_IMAGE_PIXELS)
        return UNSUPPORTED(error,
                           "an image of %" PRId64 "x%" PRId64
                           " is past the limit of %d pixels, or %d a side",
                           width, height, MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE);
    return OVR_OK;
}

Status image_check_claim(int64_t width, int64_t height, int64_t most_pixels, Error *error) {
    TRY(check_size(width, height, error));
    REQUIRE(width * height <= most_pixels, error,
            "the file is truncated: it is too short for an image of %" PRId64 "x%" PRId64, width,
            height);
    return OVR_OK;
}

Status image_create(int64_t width, int64_t height, int channels, Arena *arena, Image *image,
                    Error *error) {
    TRY(check_size(width, height, error));
    *image =
        (Image){(int)width, (int)height, channels, arena_alloc(arena, width * height, channels)};
    return image->pixels ? OVR_OK : NO_MEMORY(error);
}

static uint8_t luma(const uint8_t *rgb) {
    return (uint8_t)((rgb[0] * 19595 + rgb[1] * 38470 + rgb[2] * 7471 + 32768) >> 16);
}

Status image_convert(const Image *image, int channels, Arena *arena, Image *converted,
                     Error *error) {
    const Image from = *image;
    *converted = from;
    if (channels == from.channels)
        return OVR_OK;
    TRY(image_create(from.width, from.height, channels, arena, converted, error));
    for (size_t i = 0, count = (size_t)from.width * from.height; i < count; i++) {
        if (channels == 1)
            converted->pixels[i] = luma(from.pixels + 3 * i);
        else
            memset(converted->pixels + 3 * i, from.pixels[i], 3);
    }
    return OVR_OK;
}

static bool is_png(const char *bytes, size_t size) {
    return bytes_start_with(bytes, size, "\x89PNG");
}

bool image_has_magic(const char *bytes, size_t size) {
    return is_png(bytes, size) || bytes_start_with(bytes, size, "\xFF\xD8\xFF");
}

Status image_decode(const char *bytes, size_t size, int least_side, Arena *arena, Image *image,
                    Error *error) {
    return is_png(bytes, size) ? image_decode_png(bytes, size, arena, image, error)
                               : image_decode_jpeg(bytes, size, least_side, arena, image, error);
}
