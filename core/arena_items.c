// Copies, text and growing arrays in an arena. They know it only through arena_alloc.
#include "core/memory.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *arena_copy(Arena *arena, const void *items, int64_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count, item_size);
    return copy && count && item_size ? memcpy(copy, items, count * item_size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, (int64_t)length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(Arena *arena, const char *format, ...) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t hosts = uselocale(plain);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : arena_alloc(arena, (int64_t)length + 1, 1);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    uselocale(hosts);
    freelocale(plain);
    return text;
}

void *arena_grow(Arena *arena, void *items, int count, size_t item_size) {
    // The capacity is the next power of two, so it need not be stored.
    if ((count & (count - 1)) != 0)
        return items;
    void *grown = count < (1 << 30) ? arena_alloc(arena, count ? 2 * count : 1, item_size) : NULL;
    return grown && count ? memcpy(grown, items, count * item_size) : grown;
}
