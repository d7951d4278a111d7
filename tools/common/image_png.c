#include "core/integer.h"
#include "tools/common/files.h"
#include "tools/common/image.h"

#include <png.h>
#include <string.h>

typedef struct {
    const char *next;
    size_t left;
} Source;

static void read_bytes(png_structp png, png_bytep to, size_t size) {
    Source *source = png_get_io_ptr(png);
    if (size > source->left)
        png_error(png, "the file is truncated");
    memcpy(to, source->next, size);
    source->next += size;
    source->left -= size;
}

static void on_error(png_structp png, png_const_charp message) {
    error_format(png_get_error_ptr(png), "cannot decode the PNG: %s", message);
    png_longjmp(png, 1);
}

// Warnings are about chunks that are not used here.
static void on_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static Status read_header(png_structp png, png_infop info, Error *error) {
    enum { ALL_ANCILLARY_CHUNKS = -1 };
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // ours have a clearer message
    // Text and profiles are not used, and could inflate to gigabytes. This spares tRNS.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, ALL_ANCILLARY_CHUNKS);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    const Source *source = png_get_io_ptr(png);
    const int64_t most_bits = saturating_multiply((int64_t)source->left, 8 * BEST_DEFLATE_RATIO);
    return image_check_claim(png_get_image_width(png, info), png_get_image_height(png, info),
                             most_bits / png_get_bit_depth(png, info) / png_get_channels(png, info),
                             error);
}

// libpng's simplified interface would apply gamma and blend alpha, which training pipelines do not.
static Status read_pixels(png_structp png, png_infop info, Arena *arena, Image *image,
                          Error *error) {
    TRY(read_header(png, info, error));
    const int colour_type = png_get_color_type(png, info);
    TRY(image_create(png_get_image_width(png, info), png_get_image_height(png, info),
                     colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1, arena, image, error));
    image->dropped_alpha =
        (colour_type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
    image->dropped_low_bits = png_get_bit_depth(png, info) == 16;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_strip_alpha(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, image_pixel(image, 0, y), NULL);
    png_read_end(png, info); // the orientation may follow the pixels
    png_bytep exif;
    png_uint_32 exif_size;
    return png_get_eXIf_1(png, info, &exif_size, &exif)
               ? image_turn_upright(exif, exif_size, arena, image, error)
               : OVR_OK;
}

static Status read_guarded(png_structp png, png_infop info, Arena *arena, Image *image,
                           Error *error) {
    if (setjmp(png_jmpbuf(png)))
        return OVR_INVALID;
    return read_pixels(png, info, arena, image, error);
}

Status image_decode_png(const char *bytes, size_t size, Arena *arena, Image *image, Error *error) {
    Source source = {bytes, size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &source, read_bytes);
    const Status status = info ? read_guarded(png, info, arena, image, error) : NO_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

Status image_write_png(const char *path, const Image *image, Error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
    OutputFile file;
    TRY(output_open(&file, path, error));
    // A failed write is left to output_close, which knows the cause.
    const bool encoded = png_image_write_to_stdio(&png, file.stream, 0, image->pixels, 0, NULL) ||
                         ferror(file.stream);
    return output_close(
        &file, encoded ? OVR_OK : IO_FAILURE(error, "cannot write %s: %s", path, png.message),
        error);
}
