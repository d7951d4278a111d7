// Finding and replacing attributes in text that is probably XML, but may be anything.
#pragma once

#include "core/status.h"

// A piece of a terminated string.
typedef struct Span {
    const char *start, *end;
} Span;

// name="value"
typedef struct Pair {
    Span name, value;
} Pair;

// Text in a fixed room. What does not fit is dropped.
typedef struct Draft {
    char *text;
    size_t size, room;
} Draft;

static inline size_t span_size(Span span) {
    return span.end - span.start;
}

Span span_of(const char *text);
bool span_is(Span span, const char *text);
// The first attribute from `*cursor` on. Moves the cursor past it.
bool pair_next(const char **cursor, Pair *pair);
// The value of a named attribute in the tag that holds `place`, or an empty span at NULL.
Span tag_value(const char *text, const char *place, const char *name);

void draft_add(Draft *draft, Span span);
void draft_print(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

// Terminated, and cut short if it is long.
typedef struct Word {
    char text[256];
} Word;
Word span_word(Span span);
