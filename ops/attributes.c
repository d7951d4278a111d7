#include "ops/attributes.h"

#include "core/text.h"

#include <string.h>

void attr_check(AttributeReader *reader, bool condition, const char *format, ...) {
    if (condition || reader->status != OVR_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_vformat(reader->error, format, arguments);
    va_end(arguments);
    reader->status = OVR_INVALID;
}

static void check_value(AttributeReader *reader, bool valid, const char *name, const char *kind) {
    attr_check(reader, valid, "attribute %s=\"%.200s\" is not %s", name,
               attr_text(reader, name, ""), kind);
}

const char *attr_text(const AttributeReader *reader, const char *name, const char *fallback) {
    const char *text = spelling_find(reader->spelling, name);
    return text ? text : fallback;
}

bool attr_has(const AttributeReader *reader, const char *name) {
    return attr_text(reader, name, NULL) != NULL;
}

const char *attr_required(AttributeReader *reader, const char *name) {
    attr_check(reader, attr_has(reader, name), "attribute %s is missing", name);
    return name;
}

int64_t attr_int(AttributeReader *reader, const char *name, int64_t fallback) {
    const char *cursor = attr_text(reader, name, NULL);
    int64_t value = fallback;
    if (cursor)
        check_value(reader, text_take_int(&cursor, &value) && !*cursor, name, "an integer");
    return value;
}

int64_t attr_int_from(AttributeReader *reader, const char *name, int64_t fallback, int least) {
    const int64_t value = attr_int(reader, name, fallback);
    const bool valid = !attr_has(reader, name) || (value >= least && value <= INT32_MAX);
    attr_check(reader, valid, "attribute %s=\"%.200s\" is not from %d to %d", name,
               attr_text(reader, name, ""), least, INT32_MAX);
    return valid ? value : fallback;
}

double attr_float(AttributeReader *reader, const char *name, double fallback) {
    const char *cursor = attr_text(reader, name, NULL);
    double value = fallback;
    if (cursor)
        check_value(reader, text_take_float(&cursor, &value) && !*cursor, name, "a number");
    return value;
}

ElementType attr_type(AttributeReader *reader, const char *name, ElementType fallback) {
    const char *text = attr_text(reader, name, NULL);
    ElementType type = fallback;
    if (text)
        check_value(reader, type_from_name(text, &type), name, "an element type");
    return type;
}

ElementType attr_index_type(AttributeReader *reader, const char *name, ElementType fallback) {
    const ElementType type = attr_type(reader, name, fallback);
    check_value(reader, type == OVR_I32 || type == OVR_I64, name, "i32 or i64");
    return type;
}

Shape attr_shape(AttributeReader *reader, const char *name, Shape fallback) {
    const char *text = attr_text(reader, name, NULL);
    Shape shape = fallback;
    if (text && reader->status == OVR_OK)
        reader->status = shape_parse(text, &shape, reader->error);
    return reader->status == OVR_OK ? shape : fallback;
}

int attr_enum(AttributeReader *reader, const char *name, const char *choices, int fallback) {
    const char *text = attr_text(reader, name, NULL);
    if (!text)
        return fallback;
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    int position = 0;
    for (const char *choice = choices; *choice;) {
        const size_t choice_length = strcspn(choice, "|,");
        if (choice_length == length && text_starts_alike(choice, text, length))
            return position;
        choice += choice_length;
        if (*choice)
            position += *choice++ == '|';
    }
    attr_check(reader, false, "attribute %s=\"%.200s\" is not one of %s", name, text, choices);
    return fallback;
}

bool attr_bool(AttributeReader *reader, const char *name, bool fallback) {
    return attr_enum(reader, name, "false,0|true,1", fallback);
}

static bool take_int(const char **cursor, void *item) {
    return text_take_int(cursor, item);
}

static bool take_float(const char **cursor, void *item) {
    return text_take_float(cursor, item);
}

// Both kinds of item take eight bytes.
static void *read_list(AttributeReader *reader, const char *name,
                       bool (*take)(const char **, void *), int *count) {
    const char *cursor = attr_text(reader, name, "");
    int64_t *items = ARENA_NEW(reader->arena, int64_t, (int64_t)strlen(cursor) / 2 + 2);
    *count = 0;
    if (!items) {
        reader->status = NO_MEMORY(reader->error);
        return NULL;
    }
    text_take(&cursor, "");
    while (take(&cursor, &items[*count])) {
        ++*count;
        if (!text_take(&cursor, ","))
            break;
    }
    check_value(reader, !*cursor, name,
                take == take_int ? "a list of integers" : "a list of numbers");
    return items;
}

Ints attr_ints(AttributeReader *reader, const char *name) {
    Ints list;
    list.items = read_list(reader, name, take_int, &list.count);
    return list;
}

Floats attr_floats(AttributeReader *reader, const char *name) {
    Floats list;
    list.items = read_list(reader, name, take_float, &list.count);
    return list;
}
