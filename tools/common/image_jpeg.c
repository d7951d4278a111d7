#include "tools/common/image.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, UPRIGHT = 1 };
// Real progressive files have about ten. Each costs a pass over the whole picture.
enum { MAX_SCANS = 500 };

typedef struct {
    struct jpeg_decompress_struct jpeg; // first, so that callbacks can find the rest
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Error *error;
} Decoder;

static void give_up(j_common_ptr jpeg, const char *cause) {
    Decoder *decoder = (Decoder *)jpeg;
    error_format(decoder->error, "cannot decode the JPEG: %s", cause);
    longjmp(decoder->escape, 1);
}

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    give_up(jpeg, message);
}

// libjpeg only warns of lost pixels, and makes up grey ones.
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code == JWRN_JPEG_EOF)
        give_up(jpeg, "the file is truncated");
    if (level < 0 &&
        (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    if (((Decoder *)jpeg)->jpeg.input_scan_number > MAX_SCANS)
        give_up(jpeg, "it has too many scans");
}

// An integer in EXIF's TIFF structure, or 0 past its end.
static uint32_t tiff_integer(const uint8_t *tiff, size_t size, size_t offset, size_t bytes) {
    uint32_t value = 0;
    for (size_t i = 0; i < bytes && offset + bytes <= size; i++)
        value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

static uint32_t exif_orientation(jpeg_saved_marker_ptr marker) {
    enum { SIGNATURE_SIZE = 6, ENTRY_SIZE = 12, ORIENTATION_TAG = 0x112 };
    while (marker && (marker->data_length < SIGNATURE_SIZE || memcmp(marker->data, "Exif", 5) != 0))
        marker = marker->next;
    if (!marker)
        return UPRIGHT;
    const uint8_t *tiff = marker->data + SIGNATURE_SIZE;
    const size_t size = marker->data_length - SIGNATURE_SIZE;
    const size_t directory = tiff_integer(tiff, size, 4, 4);
    for (size_t i = 0, count = tiff_integer(tiff, size, directory, 2); i < count; i++) {
        const size_t entry = directory + 2 + i * ENTRY_SIZE;
        if (tiff_integer(tiff, size, entry, 2) == ORIENTATION_TAG)
            return tiff_integer(tiff, size, entry + 8, 2);
    }
    return UPRIGHT;
}

static Status turn_upright(uint32_t orientation, Arena *arena, Image *image, Error *error) {
    static const struct {
        bool transpose, mirror_x, mirror_y; // the mirrors are of the stored picture
    } TURNS[] = {[2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1}, [5] = {1, 0, 0},
                 [6] = {1, 0, 1}, [7] = {1, 1, 1}, [8] = {1, 1, 0}};
    if (orientation <= UPRIGHT || orientation > 8)
        return OVR_OK;
    const Image stored = *image;
    const bool transpose = TURNS[orientation].transpose;
    TRY(image_create(transpose ? stored.height : stored.width,
                     transpose ? stored.width : stored.height, stored.channels, arena, image,
                     error));
    image->turned_upright = true;
    for (int row = 0; row < stored.height; row++) {
        const int y = TURNS[orientation].mirror_y ? stored.height - 1 - row : row;
        for (int column = 0; column < stored.width; column++) {
            const int x = TURNS[orientation].mirror_x ? stored.width - 1 - column : column;
            uint8_t *to = transpose ? image_pixel(image, y, x) : image_pixel(image, x, y);
            for (int channel = 0; channel < stored.channels; channel++)
                to[channel] = image_pixel(&stored, column, row)[channel];
        }
    }
    return OVR_OK;
}

// In place. The inks are stored inverted, as Adobe's programs write them.
static void cmyk_to_rgb(Image *image) {
    for (size_t i = 0, count = (size_t)image->width * image->height; i < count; i++) {
        const int black = image->pixels[4 * i + 3];
        for (size_t ink = 0; ink < 3; ink++)
            image->pixels[3 * i + ink] = (image->pixels[4 * i + ink] * black + 127) / 255;
    }
    image->channels = 3;
}

static Status read_pixels(Decoder *decoder, const char *bytes, size_t size, Arena *arena,
                          Image *image) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)bytes, size);
    jpeg_save_markers(jpeg, EXIF_MARKER, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return UNSUPPORTED(decoder->error, "the JPEG is not grey, RGB or CMYK");
    TRY(image_create(jpeg->image_width, jpeg->image_height, jpeg->num_components, arena, image,
                     decoder->error));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){image_pixel(image, 0, (int)jpeg->output_scanline)},
                            1);
    if (image->channels == 4)
        cmyk_to_rgb(image);
    return turn_upright(exif_orientation(jpeg->marker_list), arena, image, decoder->error);
}

static Status read_guarded(Decoder *decoder, const char *bytes, size_t size, Arena *arena,
                           Image *image) {
    if (setjmp(decoder->escape))
        return OVR_INVALID;
    return read_pixels(decoder, bytes, size, arena, image);
}

Status image_decode_jpeg(const char *bytes, size_t size, Arena *arena, Image *image, Error *error) {
    Decoder decoder = {.progress.progress_monitor = on_progress, .error = error};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    const Status status = read_guarded(&decoder, bytes, size, arena, image);
    jpeg_destroy_decompress(&decoder.jpeg);
    return status;
}
