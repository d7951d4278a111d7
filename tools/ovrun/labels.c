#include "tools/ovrun/labels.h"

#include "core/mapping.h"
#include "core/text.h"

#include <iconv.h>
#include <string.h>

static Status add_label(Labels *labels, const char *start, size_t length, Arena *arena,
                        Error *error) {
    labels->names = arena_grow(arena, labels->names, labels->count, sizeof(char *));
    REQUIRE_MEMORY(labels->names, error);
    labels->names[labels->count] = arena_strndup(arena, start, length);
    REQUIRE_MEMORY(labels->names[labels->count++], error);
    return OVR_OK;
}

static Status split_words(const char *text, Arena *arena, Labels *labels, Error *error) {
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        TRY(add_label(labels, text, length, arena, error));
    }
    return OVR_OK;
}

// A blank line keeps its number, since label sets have gaps. Those at the end do not count.
static Status split_lines(const char *text, Arena *arena, Labels *labels, Error *error) {
    while (text[strspn(text, " \t\r\n")]) {
        text += strspn(text, " \t");
        const char *end = text + strcspn(text, "\r\n");
        size_t length = end - text;
        while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
            length--;
        TRY(add_label(labels, text, length, arena, error));
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
    return OVR_OK;
}

// UTF-8, or the UTF-16 that Windows programs write, which starts with a byte order mark.
static Status decode_text(const Mapping *file, const char *path, Arena *arena, char **text,
                          Error *error) {
    const bool wide = bytes_start_with(file->data, file->size, "\xFF\xFE") ||
                      bytes_start_with(file->data, file->size, "\xFE\xFF");
    const char *encoding = wide ? "UTF-16" : "UTF-8";
    size_t left = file->size, room = 2 * file->size;
    char *from = (char *)file->data, *to = *text = arena_alloc(arena, (int64_t)room + 1, 1);
    REQUIRE_MEMORY(to, error);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return UNSUPPORTED(error, "%s: this system cannot read %s", path, encoding);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    int line = 1;
    for (const char *byte = *text; *byte; byte++)
        line += *byte == '\n';
    REQUIRE(left == 0 && *text + strlen(*text) == to, error,
            "%s:%d: this is not %s text; save the labels as UTF-8", path, line, encoding);
    if (bytes_start_with(*text, to - *text, "\xEF\xBB\xBF"))
        *text += 3;
    return OVR_OK;
}

Status labels_load(const char *path, const ovr_model *model, Arena *arena, Labels *labels,
                   Error *error) {
    *labels = (Labels){.path = path};
    if (!path) {
        const char *words = ovr_model_info(model, "model_info/labels");
        return words ? split_words(words, arena, labels, error) : OVR_OK;
    }
    Mapping file;
    char *text;
    TRY(mapping_open(path, &file, error));
    const Status status = decode_text(&file, path, arena, &text, error);
    mapping_close(&file);
    TRY(status);
    TRY(split_lines(text, arena, labels, error));
    REQUIRE(labels->count, error, "%s has no labels", path);
    return OVR_OK;
}
