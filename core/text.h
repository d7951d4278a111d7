// Numbers and words in text, read the same way in every locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each reads one number after any spaces, and moves the cursor past it and the spaces that follow.
// On failure the cursor stays.
bool text_take_int(const char **cursor, int64_t *value);
bool text_take_float(const char **cursor, double *value);
// Likewise for an exact string.
bool text_take(const char **cursor, const char *expected);

// Equal but for the case of ASCII letters. To strcasecmp in Turkish, "I" is not "i".
bool text_alike(const char *a, const char *b);
bool text_starts_alike(const char *a, const char *b, size_t length);
// For bytes that need not end in NUL.
bool bytes_start_with(const char *bytes, size_t size, const char *prefix);
// For qsort and bsearch, over strings or over structs that start with one.
int text_order(const void *a, const void *b);
