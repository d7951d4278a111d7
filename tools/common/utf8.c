#include "tools/common/utf8.h"

// 0 for surrogates and for codes beyond Unicode.
static int encoded_length(uint32_t code) {
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

int utf8_decode(const char *bytes, size_t size, uint32_t *code) {
    const uint8_t lead = (uint8_t)bytes[0];
    *code = lead;
    if (lead < 0x80)
        return 1;
    const int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || lead >= 0xF8 || (size_t)length > size)
        return 0;
    *code &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3F);
    }
    return encoded_length(*code) == length ? length : 0;
}

int utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES]) {
    const int length = encoded_length(code);
    for (int i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(length > 1 ? 0xFF00U >> length | code : code);
    return length;
}
