#include "ir_reader/names.h"

#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static Names make_set(const char **items, int count) {
    qsort(items, count, sizeof *items, text_order);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (*items[i] && (kept == 0 || strcmp(items[i], items[kept - 1]) != 0))
            items[kept++] = items[i];
    return (Names){items, kept};
}

Status names_parse(const char *text, Arena *arena, Names *names, Error *error) {
    *names = (Names){0};
    if (!*text)
        return OVR_OK;
    int most = 1;
    for (const char *at = text; *at; at++)
        most += *at == ',';
    const char **items = ARENA_NEW(arena, const char *, most);
    char *end = ARENA_NEW(arena, char, (int64_t)strlen(text) + 1);
    REQUIRE_MEMORY(items && end, error);
    int count = 0;
    items[count++] = end;
    for (; *text; text++) {
        if (*text == ',') {
            items[count++] = ++end;
            continue;
        }
        text += text[0] == '\\' && text[1] == ',';
        *end++ = *text;
    }
    *names = make_set(items, count);
    return OVR_OK;
}

Status names_add(Names *names, const char *name, Arena *arena, Error *error) {
    const char **items = ARENA_NEW(arena, const char *, names->count + 1);
    REQUIRE_MEMORY(items, error);
    for (int i = 0; i < names->count; i++)
        items[i] = names->items[i];
    items[names->count] = name;
    *names = make_set(items, names->count + 1);
    return OVR_OK;
}

static char *append_name(char *end, const char *name) {
    for (; *name; name++) {
        if (*name == ',')
            *end++ = '\\';
        *end++ = *name;
    }
    *end++ = ',';
    return end;
}

static bool ends_in_backslash(const char *name) {
    return *name && name[strlen(name) - 1] == '\\';
}

const char *names_text(const Names *names, Arena *arena) {
    int64_t size = 1;
    for (int i = 0; i < names->count; i++)
        size += 2 * (int64_t)strlen(names->items[i]) + 1;
    char *text = ARENA_NEW(arena, char, size);
    if (!text || names->count == 0)
        return text;
    char *end = text;
    // A backslash would escape the comma after it, so a name that ends in one goes last.
    for (int last = 0; last <= 1; last++)
        for (int i = 0; i < names->count; i++)
            if (ends_in_backslash(names->items[i]) == last)
                end = append_name(end, names->items[i]);
    end[-1] = '\0';
    return text;
}
