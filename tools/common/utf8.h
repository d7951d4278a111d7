// UTF-8, one character at a time.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { UTF8_MAX_BYTES = 4, REPLACEMENT_CHARACTER = 0xFFFD };

// The length of the first character of `size` > 0 bytes, or 0 if they do not start with a valid
// one.
int utf8_decode(const char *bytes, size_t size, uint32_t *code);
// Returns the number of bytes written, or 0 if `code` is not a character.
int utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES]);
