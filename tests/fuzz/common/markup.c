#include "tests/fuzz/common/markup.h"

#include "core/integer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Span span_of(const char *text) {
    return (Span){text, text + strlen(text)};
}

bool span_is(Span span, const char *text) {
    return span_size(span) == strlen(text) && memcmp(span.start, text, span_size(span)) == 0;
}

bool pair_next(const char **cursor, Pair *pair) {
    const char *quote = strchr(*cursor, '"');
    const char *closing = quote ? strchr(quote + 1, '"') : NULL;
    if (!closing)
        return false;
    const char *name_end = quote - (quote > *cursor);
    const char *name = name_end;
    while (name > *cursor && name[-1] != ' ')
        name--;
    *pair = (Pair){{name, name_end}, {quote + 1, closing}};
    *cursor = closing + 1;
    return true;
}

Span tag_value(const char *text, const char *place, const char *name) {
    const char *opening = memrchr(text, '<', place - text);
    const char *closing = strchrnul(place, '>');
    Pair pair;
    while (opening && pair_next(&opening, &pair) && pair.name.start < closing)
        if (span_is(pair.name, name))
            return pair.value;
    return (Span){0};
}

void draft_add(Draft *draft, Span span) {
    const size_t size = min_i64((int64_t)span_size(span), (int64_t)(draft->room - draft->size));
    if (size)
        memcpy(draft->text + draft->size, span.start, size);
    draft->size += size;
}

void draft_print(Draft *draft, const char *format, ...) {
    Word word;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    draft_add(draft, span_of(word.text));
}

Word span_word(Span span) {
    Word word = {0};
    draft_add(&(Draft){word.text, 0, sizeof word.text - 1}, span);
    return word;
}
