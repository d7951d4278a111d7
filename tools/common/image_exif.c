// Turning a picture the way its camera was held.
#include "core/integer.h"
#include "tools/common/image.h"

#include <string.h>

enum { UPRIGHT = 1 };

// An integer in EXIF's TIFF structure, or 0 past its end.
static uint32_t tiff_integer(const uint8_t *tiff, size_t size, size_t offset, size_t bytes) {
    uint32_t value = 0;
    for (size_t i = 0; i < bytes && offset + bytes <= size; i++)
        value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

static uint32_t find_orientation(const uint8_t *tiff, size_t size) {
    enum { ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112 };
    const size_t directory = tiff_integer(tiff, size, 4, 4);
    for (size_t i = 0, count = tiff_integer(tiff, size, directory, 2); i < count; i++) {
        const size_t entry = directory + 2 + i * ENTRY_SIZE;
        if (tiff_integer(tiff, size, entry, 2) == ORIENTATION_TAG)
            return tiff_integer(tiff, size, entry + 8, 2);
    }
    return UPRIGHT;
}

// Where a step right and a step down in the upright picture lead in the stored one.
typedef struct {
    const uint8_t *corner;
    ptrdiff_t right, down;
} Walk;

// In narrow strips, so that a walk down the stored columns finds its rows still in the cache.
static inline void copy_turned(Walk walk, int channels, Image *image) {
    enum { STRIP = 64 };
    for (int left = 0; left < image->width; left += STRIP) {
        const int64_t width = min_i64(STRIP, image->width - left);
        for (int y = 0; y < image->height; y++) {
            const uint8_t *from = walk.corner + y * walk.down + left * walk.right;
            uint8_t *to = image_pixel(image, left, y);
            for (int64_t x = 0; x < width; x++)
                memcpy(to + x * channels, from + x * walk.right, channels);
        }
    }
}

Status image_turn_upright(const uint8_t *exif, size_t size, Arena *arena, Image *image,
                          Error *error) {
    static const struct Turn {
        bool transpose, mirror_x, mirror_y; // the mirrors are of the stored picture
    } TURNS[] = {[2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1}, [5] = {1, 0, 0},
                 [6] = {1, 0, 1}, [7] = {1, 1, 1}, [8] = {1, 1, 0}};
    const uint32_t orientation = find_orientation(exif, size);
    if (orientation <= UPRIGHT || orientation > 8)
        return OVR_OK;
    const Image stored = *image;
    const struct Turn turn = TURNS[orientation];
    TRY(image_create(turn.transpose ? stored.height : stored.width,
                     turn.transpose ? stored.width : stored.height, stored.channels, arena, image,
                     error));
    image->turned_upright = true;
    image->dropped_alpha = stored.dropped_alpha;
    image->dropped_low_bits = stored.dropped_low_bits;
    image->halvings = stored.halvings;
    const ptrdiff_t x_step = turn.mirror_x ? -stored.channels : stored.channels;
    const ptrdiff_t y_step = (turn.mirror_y ? -stored.width : stored.width) * stored.channels;
    const Walk walk = {image_pixel(&stored, turn.mirror_x ? stored.width - 1 : 0,
                                   turn.mirror_y ? stored.height - 1 : 0),
                       turn.transpose ? y_step : x_step, turn.transpose ? x_step : y_step};
    if (stored.channels == 3)
        copy_turned(walk, 3, image);
    else
        copy_turned(walk, 1, image);
    return OVR_OK;
}
