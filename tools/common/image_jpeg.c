#include "tools/common/image.h"

#include "core/integer.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, MOST_HALVINGS = 3 };
// Real progressive files have about ten. Each costs a pass over the whole picture.
enum { MAX_SCANS = 100 };
static const int64_t MAX_SCANNED_PIXELS = 16 * (int64_t)MAX_IMAGE_PIXELS;

typedef struct {
    struct jpeg_decompress_struct jpeg; // first, so that callbacks can find the rest
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    int least_side;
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
    const struct jpeg_decompress_struct *file = &((Decoder *)jpeg)->jpeg;
    const int64_t pixels = (int64_t)file->image_width * file->image_height;
    const int limit = (int)min_i64(MAX_SCANS, MAX_SCANNED_PIXELS / pixels);
    if (file->input_scan_number <= limit)
        return;
    char cause[JMSG_LENGTH_MAX];
    snprintf(cause, sizeof cause, "it is past the limit of %d scans for a picture of its size",
             limit);
    give_up(jpeg, cause);
}

static Status turn_upright(jpeg_saved_marker_ptr marker, Arena *arena, Image *image, Error *error) {
    enum { SIGNATURE_SIZE = 6 };
    for (; marker; marker = marker->next)
        if (marker->data_length >= SIGNATURE_SIZE && memcmp(marker->data, "Exif", 5) == 0)
            return image_turn_upright(marker->data + SIGNATURE_SIZE,
                                      marker->data_length - SIGNATURE_SIZE, arena, image, error);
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
    // Huffman codes take at least a bit for each block of 64 pixels.
    TRY(image_check_claim(jpeg->image_width, jpeg->image_height,
                          jpeg->arith_code ? INT64_MAX : saturating_multiply((int64_t)size, 8 * 64),
                          decoder->error));
    int halvings = MOST_HALVINGS;
    while (halvings &&
           min_i64(jpeg->image_width, jpeg->image_height) >> halvings < decoder->least_side)
        halvings--;
    jpeg->scale_num = 1;
    jpeg->scale_denom = 1 << halvings;
    jpeg_calc_output_dimensions(jpeg);
    TRY(image_create(jpeg->output_width, jpeg->output_height, jpeg->num_components, arena, image,
                     decoder->error));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){image_pixel(image, 0, (int)jpeg->output_scanline)},
                            1);
    if (image->channels == 4)
        cmyk_to_rgb(image);
    image->halvings = halvings;
    return turn_upright(jpeg->marker_list, arena, image, decoder->error);
}

static Status read_guarded(Decoder *decoder, const char *bytes, size_t size, Arena *arena,
                           Image *image) {
    if (setjmp(decoder->escape))
        return OVR_INVALID;
    return read_pixels(decoder, bytes, size, arena, image);
}

Status image_decode_jpeg(const char *bytes, size_t size, int least_side, Arena *arena, Image *image,
                         Error *error) {
    Decoder decoder = {
        .progress.progress_monitor = on_progress, .least_side = least_side, .error = error};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    const Status status = read_guarded(&decoder, bytes, size, arena, image);
    jpeg_destroy_decompress(&decoder.jpeg);
    return status;
}
