// Text for a terminal. Names and labels come from strangers' files, so they go through printable().
#pragma once

#include "core/tensor.h"

#include <stdio.h>

// A short text held by value. A zeroed Line is empty.
typedef struct Line {
    char text[512];
} Line;

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

// What does not fit is dropped.
void line_append(Line *line, const char *format, ...) PRINTF_LIKE(2);

// For printf("%s", printable(name).text). Control characters, marks that reorder text, and bytes
// that are not UTF-8 become \xNN. A text that does not fit ends in "...".
Line printable(const char *text);
Line printable_bytes(const char *bytes, size_t size);
// The number of characters in printable(text), for lining up a table.
int printable_width(const char *text);
// Prints printable(text), then spaces up to `width`.
void print_padded(FILE *stream, const char *text, int width);
// One element: a string in quotes, an integer in full, or a float to so many digits.
Line element_printable(const Tensor *tensor, int64_t index, int digits);

// Prints "program: message" to standard error. The message is escaped as by printable().
void print_notice(const char *program, const char *message);
