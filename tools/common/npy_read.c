#include "tools/common/npy.h"

#include "core/mapping.h"
#include "core/strides.h"
#include "core/text.h"
#include "tools/common/utf8.h"

#include <string.h>

typedef struct {
    ElementType type;
    char kind;         // NumPy's letter
    int64_t item_size; // in bytes
    bool big_endian, fortran_order;
    Shape shape;
} Header;

bool npy_has_magic(const char *bytes, size_t size) {
    return size >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0;
}

static bool take_quoted(const char **cursor, char *text, size_t room) {
    const char *quote = text_take(cursor, "'") ? "'" : text_take(cursor, "\"") ? "\"" : NULL;
    const size_t length = quote ? strcspn(*cursor, quote) : room;
    if (length >= room)
        return false;
    memcpy(text, *cursor, length);
    text[length] = '\0';
    *cursor += length;
    return text_take(cursor, quote);
}

static ElementType type_of_dtype(char kind, int64_t size) {
    if (kind == 'U' || kind == 'S')
        return OVR_STRING;
    for (ElementType type = OVR_BOOLEAN; type < OVR_STRING; type++)
        if (kind && npy_kind(type) == kind && type_bits(type) == 8 * size)
            return type;
    return OVR_UNDEFINED;
}

static Status take_dtype(const char **cursor, Header *header, Error *error) {
    char dtype[32];
    if (!take_quoted(cursor, dtype, sizeof dtype))
        return UNSUPPORTED(error, "it holds records, not plain numbers or strings");
    const char *at = dtype + strspn(dtype, "<>|=");
    header->big_endian = dtype[0] == '>';
    header->kind = *at;
    if (header->kind == 'O')
        return UNSUPPORTED(error, "it holds pickled Python objects; save numbers or strings");
    at += *at != '\0';
    int64_t size = 0;
    const bool has_size = text_take_int(&at, &size) && !*at && size >= 0 && size <= INT32_MAX;
    header->type = has_size ? type_of_dtype(header->kind, size) : OVR_UNDEFINED;
    if (header->type == OVR_UNDEFINED)
        return UNSUPPORTED(error, "its dtype, %s, matches no element type of a model", dtype);
    header->item_size = header->kind == 'U' ? 4 * size : size;
    return OVR_OK;
}

static Status take_shape(const char **cursor, Shape *shape, Error *error) {
    *shape = SCALAR_SHAPE;
    bool valid = text_take(cursor, "(");
    for (int64_t dim; valid && text_take_int(cursor, &dim); text_take(cursor, ",")) {
        valid = dim >= 0;
        TRY(shape_append(shape, dim, error));
        text_take(cursor, "L"); // as Python 2 wrote them
    }
    REQUIRE(valid && text_take(cursor, ")"), error, "its header has a malformed shape");
    return shape_check(shape, error);
}

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
static Status parse_header(const char *cursor, Header *header, Error *error) {
    *header = (Header){.shape = UNKNOWN_SHAPE};
    bool valid = text_take(&cursor, "{");
    for (char key[16]; valid && !text_take(&cursor, "}"); text_take(&cursor, ",")) {
        if (!take_quoted(&cursor, key, sizeof key) || !text_take(&cursor, ":"))
            key[0] = '\0';
        if (strcmp(key, "descr") == 0) {
            TRY(take_dtype(&cursor, header, error));
        } else if (strcmp(key, "shape") == 0) {
            TRY(take_shape(&cursor, &header->shape, error));
        } else {
            header->fortran_order = text_take(&cursor, "True");
            valid = strcmp(key, "fortran_order") == 0 &&
                    (header->fortran_order || text_take(&cursor, "False"));
        }
    }
    REQUIRE(valid && header->type != OVR_UNDEFINED && header->shape.rank != DYNAMIC, error,
            "its header is malformed");
    return OVR_OK;
}

static Status read_header(const char *bytes, size_t size, Arena *arena, Header *header,
                          size_t *data_offset, Error *error) {
    REQUIRE(npy_has_magic(bytes, size), error, "this is not an .npy file");
    REQUIRE(size >= 12, error, "the file ends inside its header");
    const int version = (uint8_t)bytes[6];
    if (version < 1 || version > 3)
        return UNSUPPORTED(error, "version %d of the .npy format is not known", version);
    const size_t start = version == 1 ? 10 : 12;
    uint32_t length = 0;
    memcpy(&length, bytes + 8, start - 8);
    REQUIRE(length <= size - start, error, "the file ends inside its header");
    const char *text = arena_strndup(arena, bytes + start, length);
    REQUIRE_MEMORY(text, error);
    *data_offset = start + length;
    return parse_header(text, header, error);
}

static void swap_bytes(char *data, int64_t size, int64_t word_size) {
    for (char *word = data; word < data + size; word += word_size) {
        for (int64_t low = 0, high = word_size - 1; low < high; low++, high--) {
            const char byte = word[low];
            word[low] = word[high];
            word[high] = byte;
        }
    }
}

// In place, since no character is longer in UTF-8.
static Status utf32_to_utf8(char *item, size_t *size, Error *error) {
    size_t written = 0;
    for (size_t read = 0; read < *size; read += 4) {
        uint32_t code;
        memcpy(&code, item + read, 4);
        const int length = utf8_encode(code, item + written);
        REQUIRE(length, error, "a string holds U+%X, which is not a character", code);
        written += length;
    }
    *size = written;
    return OVR_OK;
}

// Replaces the tensor's fixed-width, zero-padded items with strings that point into them.
static Status make_strings(const Header *header, Arena *arena, Tensor *tensor, Error *error) {
    char *items = tensor->data;
    TRY(tensor_allocate(tensor, arena, error));
    ovr_string *strings = tensor->data;
    for (int64_t i = 0, count = tensor_count(tensor); i < count; i++) {
        char *item = items + i * header->item_size;
        size_t size = header->item_size;
        if (header->kind == 'U')
            TRY(utf32_to_utf8(item, &size, error));
        while (size && item[size - 1] == '\0')
            size--;
        strings[i] = (ovr_string){item, size};
    }
    return OVR_OK;
}

static Status make_row_major(Arena *arena, Tensor *tensor, Error *error) {
    const Tensor column_major = *tensor;
    const Shape *shape = &column_major.shape;
    Strides from = {.step = {1}};
    for (int axis = 1; axis < shape->rank; axis++)
        from.step[axis] = from.step[axis - 1] * shape->dims[axis - 1];
    const Strides to = strides_dense(shape);
    TRY(tensor_allocate(tensor, arena, error));
    strided_copy(tensor, &to, &column_major, &from, shape);
    return OVR_OK;
}

Status npy_decode(const char *bytes, size_t size, Arena *arena, Tensor *tensor, Error *error) {
    Header header;
    size_t offset;
    TRY(read_header(bytes, size, arena, &header, &offset, error));
    const int64_t count = shape_count(&header.shape);
    const int64_t needed = saturating_multiply(count, header.item_size);
    REQUIRE((size_t)needed <= size - offset, error,
            "the file is truncated: %s%s needs %zu bytes, and there are %zu",
            type_name(header.type), shape_text(&header.shape).text, (size_t)needed, size - offset);
    REQUIRE(header.item_size || !count, error, "its strings have a width of zero");
    *tensor = (Tensor){header.type, header.shape, arena_copy(arena, bytes + offset, needed, 1)};
    REQUIRE_MEMORY(tensor->data, error);
    if (header.big_endian && header.kind != 'S')
        swap_bytes(tensor->data, needed, header.kind == 'U' ? 4 : header.item_size);
    if (header.type == OVR_STRING)
        TRY(make_strings(&header, arena, tensor, error));
    return header.fortran_order && count ? make_row_major(arena, tensor, error) : OVR_OK;
}

Status npy_read(const char *path, Arena *arena, Tensor *tensor, Error *error) {
    Mapping file;
    TRY(mapping_open(path, &file, error));
    const Status status = npy_decode(file.data, file.size, arena, tensor, error);
    mapping_close(&file);
    if (status != OVR_OK)
        error_prefix(error, "%s", path);
    return status;
}
