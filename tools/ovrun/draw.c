#include "tools/ovrun/draw.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, LONGEST_LABEL = 24 };

typedef struct {
    uint8_t rgb[3];
} Colour;

static const Colour BLACK = {{0, 0, 0}};
// Light enough for black text.
static const Colour CLASS_COLOURS[] = {{{255, 120, 110}}, {{90, 230, 110}},  {{110, 190, 255}},
                                       {{255, 215, 60}},  {{240, 140, 255}}, {{80, 235, 225}},
                                       {{255, 165, 70}},  {{200, 240, 90}}};

// Each octal digit is a row of three dots, from the top. Other characters are left blank.
static unsigned glyph(char character) {
    static const char CHARACTERS[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ.-%";
    static const uint16_t DOTS[] = {075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122,
                                    075757, 075717, 025755, 065656, 034443, 065556, 074647, 074644,
                                    034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                    025552, 065644, 025563, 065655, 034216, 072222, 055557, 055552,
                                    055775, 055255, 055222, 071247, 000002, 000700, 051245};
    const char *found = strchr(CHARACTERS, toupper((uint8_t)character));
    return found ? DOTS[found - CHARACTERS] : 0;
}

static void fill(Image *image, Rectangle area, Colour colour) {
    const int64_t right = min_i64(area.left + area.width, image->width);
    const int64_t bottom = min_i64(area.top + area.height, image->height);
    for (int y = (int)max_i64(area.top, 0); y < bottom; y++)
        for (int x = (int)max_i64(area.left, 0); x < right; x++)
            memcpy(image_pixel(image, x, y), colour.rgb, 3);
}

static void draw_frame(Image *image, Rectangle box, int pen, Colour colour) {
    fill(image, (Rectangle){box.left, box.top, box.width, pen}, colour);
    fill(image, (Rectangle){box.left, box.top + box.height - pen, box.width, pen}, colour);
    fill(image, (Rectangle){box.left, box.top, pen, box.height}, colour);
    fill(image, (Rectangle){box.left + box.width - pen, box.top, pen, box.height}, colour);
}

// Above the box, moved as far as it takes to stay in the picture.
static void draw_caption(Image *image, Rectangle box, int pen, Colour colour, const char *text) {
    const int width = ((int)strlen(text) * (GLYPH_WIDTH + 1) + 1) * pen;
    const int height = (GLYPH_HEIGHT + 2) * pen;
    const int left = (int)max_i64(min_i64(box.left, image->width - width), 0);
    const int top = (int)max_i64(box.top - height, 0);
    fill(image, (Rectangle){left, top, width, height}, colour);
    for (int x = left + pen; *text; text++, x += (GLYPH_WIDTH + 1) * pen)
        for (int dot = 0, last = GLYPH_WIDTH * GLYPH_HEIGHT - 1; dot <= last; dot++)
            if (glyph(*text) >> (last - dot) & 1)
                fill(image,
                     (Rectangle){x + dot % GLYPH_WIDTH * pen, top + (1 + dot / GLYPH_WIDTH) * pen,
                                 pen, pen},
                     BLACK);
}

static void draw_detection(Image *image, const Detection *detection) {
    const int pen = (int)max_i64(max_i64(image->width, image->height) / 300, 2);
    const Colour colour = CLASS_COLOURS[(uint64_t)detection->class_index % COUNT_OF(CLASS_COLOURS)];
    const double *edges = detection->box;
    const Rectangle box = {(int)edges[0], (int)edges[1], (int)edges[2] - (int)edges[0],
                           (int)edges[3] - (int)edges[1]};
    Line caption = {0};
    if (detection->label)
        line_append(&caption, "%.*s", LONGEST_LABEL, detection->label);
    else
        line_append(&caption, "class %" PRId64, detection->class_index);
    line_append(&caption, " %.2f", detection->score);
    draw_frame(image, box, pen, colour);
    draw_caption(image, box, pen, colour, caption.text);
}

Status draw_detections(const Image *picture, const Detections *detections, const char *path,
                       Arena *arena, Error *error) {
    Image canvas;
    TRY(image_convert(picture, 3, arena, &canvas, error));
    if (canvas.pixels == picture->pixels) // other runs may draw on the same picture
        canvas.pixels =
            arena_copy(arena, picture->pixels, (int64_t)canvas.width * canvas.height, 3);
    REQUIRE_MEMORY(canvas.pixels, error);
    for (int i = detections->count - 1; i >= 0; i--) // the best ends up on top
        if (detections->items[i].item == 0)
            draw_detection(&canvas, &detections->items[i]);
    return image_write_png(path, &canvas, error);
}
