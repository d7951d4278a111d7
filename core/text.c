#include "core/text.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const char *after_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

bool text_take_int(const char **cursor, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(*cursor, &end, 10);
    if (end == *cursor || errno != 0)
        return false;
    *cursor = after_spaces(end);
    return true;
}

bool text_take_float(const char **cursor, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end;
    *value = strtod_l(*cursor, &end, plain);
    freelocale(plain);
    if (end == *cursor)
        return false;
    *cursor = after_spaces(end);
    return true;
}

bool text_take(const char **cursor, const char *expected) {
    const char *start = after_spaces(*cursor);
    const size_t length = strlen(expected);
    if (strncmp(start, expected, length) != 0)
        return false;
    *cursor = after_spaces(start + length);
    return true;
}

static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool text_starts_alike(const char *a, const char *b, size_t length) {
    size_t at = 0;
    while (at < length && a[at] && lower_case(a[at]) == lower_case(b[at]))
        at++;
    return at == length || a[at] == b[at];
}

bool text_alike(const char *a, const char *b) {
    return text_starts_alike(a, b, SIZE_MAX);
}

bool bytes_start_with(const char *bytes, size_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

int text_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
