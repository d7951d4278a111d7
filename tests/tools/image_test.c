#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"

#include "tools/common/image_fit.h"

#include <jpeglib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static Arena arena;
static Error error;

typedef struct {
    char *bytes;
    size_t size;
} File;

enum { WIDTH = 9, HEIGHT = 5 };

static int sample(int x, int y, int channel, int depth) {
    return (x * 7919 + y * 10007 + channel * 20011) % (1 << depth);
}

static uint8_t palette_level(int entry, int channel) {
    return (uint8_t)(entry * (3 + 2 * channel) + channel);
}

static File make_png(int colour_type, int depth, int interlace, uint8_t orientation) {
    File file;
    FILE *stream = open_memstream(&file.bytes, &file.size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, WIDTH, HEIGHT, depth, colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 1.0); // must not change the pixels
    png_byte exif[] = "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0";
    exif[19] = orientation;
    if (orientation)
        png_set_eXIf_1(png, info, sizeof exif, exif);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_color palette[256];
        for (int i = 0; i < 256; i++)
            palette[i] = (png_color){palette_level(i, 0), palette_level(i, 1), palette_level(i, 2)};
        png_set_PLTE(png, info, palette, 1 << depth);
        png_set_tRNS(png, info, (const png_byte[]){0}, 1, NULL);
    }
    const int channels = png_get_channels(png, info);
    png_byte pixels[HEIGHT][WIDTH * 8], *rows[HEIGHT];
    for (int y = 0; y < HEIGHT; y++) {
        png_byte *to = rows[y] = pixels[y];
        for (int i = 0; i < WIDTH * channels; i++)
            for (int shift = depth == 16 ? 8 : 0; shift >= 0; shift -= 8)
                *to++ = (png_byte)(sample(i / channels, y, i % channels, depth) >> shift);
    }
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_PACKING, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
    return file;
}

static void check_png(int colour_type, int depth, int interlace) {
    const File file = make_png(colour_type, depth, interlace, 0);
    Image image;
    CHECK_OK(image_decode(file.bytes, file.size, MAX_IMAGE_SIDE, &arena, &image, &error));
    CHECK(image.width == WIDTH && image.height == HEIGHT);
    assert_int_equal(image.channels, colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1);
    const int top = (1 << depth) - 1;
    for (int i = 0; i < WIDTH * HEIGHT * image.channels; i++) {
        const int channel = i % image.channels;
        const int x = i / image.channels % WIDTH, y = i / image.channels / WIDTH;
        assert_int_equal(image.pixels[i],
                         colour_type == PNG_COLOR_TYPE_PALETTE
                             ? palette_level(sample(x, y, 0, depth), channel)
                             : (sample(x, y, channel, depth) * 255 + top / 2) / top);
    }
    CHECK_ERROR(image_decode(file.bytes, file.size - 24, MAX_IMAGE_SIDE, &arena, &image, &error),
                "truncated");
    free(file.bytes);
}

static void reads_every_kind_of_png(void **state) {
    (void)state;
    static const int KINDS[][3] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                                   {PNG_COLOR_TYPE_PALETTE, 1, 8},
                                   {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                                   {PNG_COLOR_TYPE_RGB, 8, 16},
                                   {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16}};
    for (int kind = 0; kind < COUNT_OF(KINDS); kind++)
        for (int depth = KINDS[kind][1]; depth <= KINDS[kind][2]; depth *= 2)
            for (int interlace = 0; interlace < 2; interlace++)
                check_png(KINDS[kind][0], depth, interlace);
}

// Orientation 6 is a quarter turn clockwise, so the left column, read upwards, becomes the top row.
static void check_turned_clockwise(File file) {
    Image image;
    CHECK_OK(image_decode(file.bytes, file.size, MAX_IMAGE_SIDE, &arena, &image, &error));
    CHECK(image.width == HEIGHT && image.height == WIDTH);
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        assert_int_equal(image.pixels[i],
                         sample(i / 3 / HEIGHT, HEIGHT - 1 - i / 3 % HEIGHT, i % 3, 8));
}

static void move_exif_after_pixels(File file) {
    enum { LENGTH_SIZE = 4, FRAME_SIZE = 12 }; // a chunk's length, type and checksum
    char *chunk = (char *)memmem(file.bytes, file.size, "eXIf", 4) - LENGTH_SIZE;
    const size_t size = FRAME_SIZE + png_get_uint_32((png_bytep)chunk);
    const char *copy = arena_copy(&arena, chunk, (int64_t)size, 1);
    char *place = file.bytes + file.size - FRAME_SIZE - size;
    memmove(chunk, chunk + size, place - chunk);
    memcpy(place, copy, size);
}

static void reads_png_upright(void **state) {
    (void)state;
    const File file = make_png(PNG_COLOR_TYPE_RGB, 8, 0, 6);
    check_turned_clockwise(file);
    move_exif_after_pixels(file);
    check_turned_clockwise(file);
    free(file.bytes);
}

// 32x16, in flat quarters of level 40, 100, 160 and 220, in reading order.
static File make_jpeg(J_COLOR_SPACE space, int channels, bool progressive, uint8_t orientation) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = 32, jpeg.image_height = 16;
    jpeg.in_color_space = space, jpeg.input_components = channels;
    jpeg_set_defaults(&jpeg);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    JOCTET big[] = "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0";
    JOCTET little[] = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0";
    big[25] = little[24] = orientation;
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, progressive ? big : little, sizeof big);
    for (int y = 0; y < 16; y++) {
        JSAMPLE row[32 * 4];
        for (int i = 0; i < 32 * channels; i++)
            row[i] = i % channels == 3 ? 255 : 40 + 60 * (y / 8 * 2 + i / channels / 16);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (File){(char *)bytes, size};
}

static void check_jpeg(J_COLOR_SPACE space, int channels, bool progressive, int orientation) {
    // The stored quarters that end up at the top left and top right, from EXIF's definitions.
    static const int TOP_QUARTERS[][2] = {{0, 1}, {0, 1}, {1, 0}, {3, 2}, {2, 3},
                                          {0, 2}, {2, 0}, {3, 1}, {1, 3}, {0, 1}};
    const File file = make_jpeg(space, channels, progressive, orientation);
    Image image;
    CHECK_OK(image_decode(file.bytes, file.size, MAX_IMAGE_SIDE, &arena, &image, &error));
    assert_int_equal(image.width, orientation >= 5 && orientation <= 8 ? 16 : 32);
    assert_int_equal(image.channels, channels == 1 ? 1 : 3);
    for (int side = 0; side < 2; side++) {
        const int level = 40 + 60 * TOP_QUARTERS[orientation][side];
        assert_in_range(*image_pixel(&image, side * (image.width - 1), 0), level - 1, level + 1);
    }
    CHECK_ERROR(image_decode(file.bytes, file.size - 8, MAX_IMAGE_SIDE, &arena, &image, &error),
                "truncated");
    free(file.bytes);
}

static void reads_jpeg_upright(void **state) {
    (void)state;
    for (int orientation = 0; orientation <= 9; orientation++) {
        check_jpeg(JCS_GRAYSCALE, 1, false, orientation);
        check_jpeg(JCS_RGB, 3, true, orientation);
        check_jpeg(JCS_CMYK, 4, false, orientation);
    }
}

static void a_draft_keeps_enough_pixels(void **state) {
    (void)state;
    static const int CASES[][2] = {{1, 2}, {2, 2}, {3, 4}, {8, 8}, {9, 16}, {99, 16}};
    const File file = make_jpeg(JCS_RGB, 3, false, 6);
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Image image;
        CHECK_OK(image_decode(file.bytes, file.size, CASES[i][0], &arena, &image, &error));
        CHECK(image.width == CASES[i][1] && image.height == 2 * image.width);
        assert_int_equal(image.width << image.halvings, 16);
        assert_in_range(*image_pixel(&image, 0, 0), 159, 161);
    }
    save_bytes("in.jpg", file.bytes, file.size);
    free(file.bytes);
    save_model("m", model_from_text("x = Parameter f32[1,3,2,2]; boxes = Const f32[1,5] 0 0 1 2 1;"
                                    "Result(boxes)"));
    const Outcome *outcome = CHECK_PRINTS("ovrun m.xml in.jpg --draft", "[0,0,8,32]");
    CHECK_CONTAINS(outcome->out, "4x8 colour draft");
    CHECK_PRINTS("ovrun m.xml in.jpg --draft --draw o.png", "16x32 colour,");
    CHECK_PRINTS("ovrun m.xml in.jpg --draft --shape [1,3,2,?]", "16x32 colour,");
}

static Status decode_png_claiming(uint32_t width, uint32_t height) {
    File file;
    FILE *stream = open_memstream(&file.bytes, &file.size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_byte header[13] = {[8] = 8, [9] = PNG_COLOR_TYPE_RGB};
    png_save_uint_32(header, width);
    png_save_uint_32(header + 4, height);
    png_init_io(png, stream);
    png_write_sig(png);
    png_write_chunk(png, (png_const_bytep) "IHDR", header, sizeof header);
    png_write_chunk(png, (png_const_bytep) "IDAT", header, sizeof header);
    png_destroy_write_struct(&png, NULL);
    fclose(stream);
    const Status status =
        image_decode(file.bytes, file.size, MAX_IMAGE_SIDE, &arena, &(Image){0}, &error);
    free(file.bytes);
    return status;
}

static Status decode_jpeg_claiming(uint32_t side) {
    const File file = make_jpeg(JCS_RGB, 3, true, 1);
    char *frame = memmem(file.bytes, file.size, "\xFF\xC2", 2);
    CHECK(frame);
    png_save_uint_32((png_bytep)frame + 5, side << 16 | side);
    const Status status =
        image_decode(file.bytes, file.size, MAX_IMAGE_SIDE, &arena, &(Image){0}, &error);
    free(file.bytes);
    return status;
}

static Status decode_jpeg_with_more_scans(int count) {
    const File file = make_jpeg(JCS_GRAYSCALE, 1, true, 1);
    const char *first = memmem(file.bytes, file.size, "\xFF\xDA", 2);
    CHECK(first);
    const char *end = memmem(first, file.bytes + file.size - first, "\xFF\xC4", 2);
    CHECK(end);
    File longer;
    FILE *stream = open_memstream(&longer.bytes, &longer.size);
    fwrite(file.bytes, 1, first - file.bytes, stream);
    for (int i = 0; i < count; i++)
        fwrite(first, 1, end - first, stream);
    fwrite(first, 1, file.bytes + file.size - first, stream);
    fclose(stream);
    const Status status =
        image_decode(longer.bytes, longer.size, MAX_IMAGE_SIDE, &arena, &(Image){0}, &error);
    free(longer.bytes);
    free(file.bytes);
    return status;
}

static void refuses_huge_and_hostile_files(void **state) {
    (void)state;
    CHECK_ERROR(decode_png_claiming(INT32_MAX, 1), "past the limit");
    CHECK_ERROR(decode_png_claiming(16385, 16384), "past the limit");
    CHECK_ERROR(decode_png_claiming(16384, 16384), "too short for an image of 16384x16384");
    CHECK_ERROR(decode_jpeg_claiming(65000), "past the limit");
    CHECK_ERROR(decode_jpeg_claiming(16000), "too short for an image of 16000x16000");
    CHECK_OK(decode_jpeg_with_more_scans(90));
    CHECK_ERROR(decode_jpeg_with_more_scans(100), "limit of 100 scans");
}

// The expected pixels are Pillow 13's. It would take the last case down first, so that one was made
// in two calls.
static void resizes_like_pillow(void **state) {
    (void)state;
    static const struct {
        Filter filter;
        int width, height;
        uint8_t pixels[17];
    } CASES[] = {
        {FILTER_BILINEAR, 4, 3, {100, 81, 90, 95, 123, 142, 118, 128, 110, 115, 133, 142}},
        {FILTER_BICUBIC, 4, 3, {99, 78, 88, 93, 127, 148, 117, 131, 110, 111, 133, 146}},
        {FILTER_NEAREST, 4, 3, {117, 15, 75, 16, 85, 115, 100, 173, 12, 174, 84, 38}},
        {FILTER_BICUBIC,
         17,
         1,
         {159, 106, 86, 111, 117, 113, 117, 125, 123, 97, 106, 116, 109, 153, 132, 108, 110}},
    };
    Image image, canvas;
    CHECK_OK(image_create(13, 9, 1, &arena, &image, &error));
    for (int i = 0; i < 13 * 9; i++)
        image.pixels[i] = i * i * 7 % 251;
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        const Rectangle all = {0, 0, CASES[i].width, CASES[i].height};
        CHECK_OK(image_create(all.width, all.height, 1, &arena, &canvas, &error));
        CHECK_OK(image_resize(&image, CASES[i].filter, all, &canvas, &error));
        assert_memory_equal(canvas.pixels, CASES[i].pixels, all.width * all.height);
    }
    CHECK_ERROR(image_create(100000, 100000, 3, &arena, &image, &error), "past the limit");
}

// Grey is checked against Pillow above. A hard edge makes the cubic overshoot both ends.
static void resizes_colours_as_three_greys(void **state) {
    (void)state;
    Image colour, grey, colour_canvas, grey_canvas;
    CHECK_OK(image_create(37, 21, 3, &arena, &colour, &error));
    CHECK_OK(image_create(37, 21, 1, &arena, &grey, &error));
    CHECK_OK(image_create(19, 30, 3, &arena, &colour_canvas, &error));
    CHECK_OK(image_create(19, 30, 1, &arena, &grey_canvas, &error));
    for (int i = 0; i < 37 * 21 * 3; i++)
        colour.pixels[i] = i % 3 ? i * i % 251 : 255 * (i >= 37 * 10 * 3);
    const Rectangle place = {-3, 1, 22, 29};
    CHECK_OK(image_resize(&colour, FILTER_BICUBIC, place, &colour_canvas, &error));
    for (int channel = 0; channel < 3; channel++) {
        for (int i = 0; i < 37 * 21; i++)
            grey.pixels[i] = colour.pixels[3 * i + channel];
        CHECK_OK(image_resize(&grey, FILTER_BICUBIC, place, &grey_canvas, &error));
        for (int i = 0; i < 19 * 30; i++)
            assert_int_equal(colour_canvas.pixels[3 * i + channel], grey_canvas.pixels[i]);
    }
    for (int y = 0; y < 30; y++)
        if (y != 14 && y != 15)
            assert_int_equal(*image_pixel(&colour_canvas, 18, y), y < 14 ? 0 : 255);
}

// Fits a picture of three pixels in a row to the port that `port_text` describes.
static Status fit(const char *port_text, ImageOptions options, Tensor *tensor) {
    const Image image = {3, 1, 3, (uint8_t[]){10, 20, 30, 40, 50, 60, 255, 0, 0}};
    Model *model = model_from_text("x = Parameter %s; Result(x)", port_text);
    const ovr_port port = ovr_model_input(model, 0);
    Recipe recipe;
    Framing framing;
    Status status = recipe_resolve(model, &options, &recipe, &error);
    if (status == OVR_OK)
        status = image_fit(&image, &port, &recipe, &arena, tensor, &framing, &error);
    model_release(model);
    return status;
}

static void fits_the_input(void **state) {
    (void)state;
    static const struct {
        const char *port;
        ImageOptions options;
        const char *expected;
    } CASES[] = {
        {"f32[?,3,?,?]", {0}, "f32[1,3,1,3] 30 60 0  20 50 0  10 40 255"},
        {"u8[1,?,?,3]", {.color = "RGB"}, "u8[1,1,3,3] 10 20 30  40 50 60  255 0 0"},
        {"f32[2,1,?,?]", {0}, "f32[2,1,1,3] 18 48 76  18 48 76"},
        {"f16[1,3,1,1]",
         {.resize = "crop", .mean = "[1, 2, 4]", .scale = "2"},
         "f16[1,3,1,1] 29.5 24 18"},
        {"u8[2,3]", {.layout = "hw", .resize = "fit", .pad = "7"}, "u8[2,3] 18 48 76  7 7 7"},
        {"u8[3,3]", {.layout = "HW", .resize = "letterbox"}, "u8[3,3] 0 0 0  18 48 76  0 0 0"},
        {"u8[1,1,2,?]", {.filter = "nearest"}, "u8[1,1,2,6] 18 18 48 48 76 76  18 18 48 48 76 76"},
    };
    Tensor tensor, expected;
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        CHECK_OK(fit(CASES[i].port, CASES[i].options, &tensor));
        CHECK_OK(tensor_from_text(CASES[i].expected, &arena, &expected, &error));
        CHECK_OK(tensors_match(&tensor, &expected, 0, &error));
    }
    CHECK_OK(fit("f32[?,3,?,?]", (ImageOptions){.preset = "imagenet"}, &tensor));
    CHECK(shape_equal(&tensor.shape, &SHAPE(1, 3, 224, 224)));

    CHECK_ERROR(fit("f32[1,784]", (ImageOptions){0}, &tensor), "give --layout");
    CHECK_ERROR(fit("f32[1,3,8,8]", (ImageOptions){.layout = "NHWC"}, &tensor), "1 or 3 channels");
    CHECK_ERROR(fit("f32[1,3,8,8]", (ImageOptions){.layout = "CHW"}, &tensor), "for each axis");
    CHECK_ERROR(fit("u8[1,3,8,8]", (ImageOptions){.mean = "128"}, &tensor), "takes u8");
    CHECK_ERROR(fit("f32[1,1,8,8]", (ImageOptions){.preset = "imagenet"}, &tensor), "is grey");
    CHECK_ERROR(fit("f32[1,3,8,8]", (ImageOptions){.scale = "0"}, &tensor), "other than 0");
    CHECK_ERROR(fit("f32[1,3,8,8]", (ImageOptions){.mean = "1,2"}, &tensor), "one or three");
}

// In a copy of the exact size, so that a sanitizer sees any excess.
static Status decode_damaged(File file, size_t size, size_t flipped, Image *image) {
    char *bytes = malloc(size);
    memcpy(bytes, file.bytes, size);
    if (flipped < size)
        bytes[flipped] ^= 0x55;
    const Status status = image_decode(bytes, size, MAX_IMAGE_SIDE, &arena, image, &error);
    free(bytes);
    return status;
}

// A PNG has checksums. A JPEG has none, and may give other pixels.
static void check_damage(File file, bool is_checked) {
    Image whole, image;
    CHECK_OK(decode_damaged(file, file.size, SIZE_MAX, &whole));
    const size_t bytes = (size_t)whole.width * whole.height * whole.channels;
    for (size_t at = 1; at < file.size; at++) {
        if (decode_damaged(file, at, SIZE_MAX, &image) == OVR_OK)
            FAIL("%zu bytes of %zu are taken for a picture", at, file.size);
        if (decode_damaged(file, file.size, at, &image) == OVR_OK && is_checked) {
            CHECK(image.width == whole.width && image.height == whole.height);
            assert_memory_equal(image.pixels, whole.pixels, bytes);
        }
    }
    free(file.bytes);
}

static void every_truncation_is_refused_and_no_damage_harms(void **state) {
    (void)state;
    for (int interlace = 0; interlace < 2; interlace++) {
        check_damage(make_png(PNG_COLOR_TYPE_RGB, 8, interlace, 0), true);
        check_damage(make_png(PNG_COLOR_TYPE_PALETTE, 4, interlace, 0), true);
    }
    check_damage(make_jpeg(JCS_RGB, 3, true, 6), false);
    check_damage(make_jpeg(JCS_CMYK, 4, false, 6), false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_kind_of_png),
        cmocka_unit_test(reads_png_upright),
        cmocka_unit_test(reads_jpeg_upright),
        SCRATCH_TEST(a_draft_keeps_enough_pixels),
        cmocka_unit_test(refuses_huge_and_hostile_files),
        cmocka_unit_test(resizes_like_pillow),
        cmocka_unit_test(resizes_colours_as_three_greys),
        cmocka_unit_test(fits_the_input),
        cmocka_unit_test(every_truncation_is_refused_and_no_damage_harms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
