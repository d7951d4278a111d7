#include "tools/common/printing.h"

#include "core/integer.h"
#include "tools/common/utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_PIECE = 4 }; // an escaped byte or one character

void line_append(Line *line, const char *format, ...) {
    const size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + used, sizeof line->text - used, format, arguments);
    va_end(arguments);
}

static bool steers_terminal(uint32_t code) {
    const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return control || reorders;
}

// Writes the safe form of the first character as a string, and returns how many bytes that covers.
static int escape_first(const char *bytes, size_t size, char piece[LONGEST_PIECE + 1]) {
    uint32_t code;
    const int length = utf8_decode(bytes, size, &code);
    if (length == 0 || steers_terminal(code)) {
        snprintf(piece, LONGEST_PIECE + 1, "\\x%02x", (uint8_t)bytes[0]);
        return 1;
    }
    memcpy(piece, bytes, length);
    piece[length] = '\0';
    return length;
}

Line printable_bytes(const char *bytes, size_t size) {
    Line line = {0};
    size_t read = 0;
    const size_t room = sizeof line.text - 2; // for quotes around it
    for (size_t used = 0; read < size && used + LONGEST_PIECE + sizeof "..." <= room;
         used += strlen(line.text + used))
        read += escape_first(bytes + read, size - read, line.text + used);
    if (read < size)
        line_append(&line, "...");
    return line;
}

Line printable(const char *text) {
    return printable_bytes(text, strlen(text));
}

int printable_width(const char *text) {
    const Line line = printable(text);
    int width = 0;
    for (const char *byte = line.text; *byte; byte++)
        width += (*byte & 0xC0) != 0x80;
    return width;
}

void print_padded(FILE *stream, const char *text, int width) {
    fprintf(stream, "%s%*s", printable(text).text, (int)max_i64(width - printable_width(text), 0),
            "");
}

Line element_printable(const Tensor *tensor, int64_t index, int digits) {
    Line line = {0};
    if (tensor->type == OVR_STRING) {
        const ovr_string string = ((const ovr_string *)tensor->data)[index];
        line_append(&line, "\"%s\"", printable_bytes(string.bytes, string.size).text);
    } else if (type_is_float(tensor->type)) {
        line_append(&line, "%.*g", digits, tensor_get_float(tensor, index));
    } else {
        line_append(&line, tensor->type == OVR_U64 ? "%" PRIu64 : "%" PRId64,
                    tensor_get_int(tensor, index));
    }
    return line;
}

void print_notice(const char *program, const char *message) {
    char escaped[LONGEST_PIECE * sizeof(Error) + 1] = "";
    const char *end = message + strnlen(message, sizeof(Error));
    for (char *to = escaped; message < end; to += strlen(to))
        message += escape_first(message, end - message, to);
    fprintf(stderr, "%s: %s\n", program, escaped);
}
