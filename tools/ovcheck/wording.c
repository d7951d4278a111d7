#include "tools/ovcheck/wording.h"

#include <math.h>
#include <string.h>

void line_separate(Line *line, int64_t index, int64_t count) {
    if (index > 0)
        line_append(line, "%s", index == count - 1 ? " and " : ", ");
}

Line error_text(double value) {
    Line line = {0};
    if (isnan(value) || value == 0)
        line_append(&line, "%s", value == 0 ? "0" : "-");
    else
        line_append(&line, "%.1e", value);
    return line;
}

void markup_write(FILE *stream, const char *text) {
    const Line safe = printable(text);
    for (const char *at = safe.text; *at; at++) {
        if (strchr("<>&\"'", *at)) {
            fprintf(stream, "&#%d;", *at);
        } else if (strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0) {
            fputs("&#xFFFD;", stream); // XML forbids U+FFFE and U+FFFF
            at += 2;
        } else {
            fputc(*at, stream);
        }
    }
}

const char *layer_type(const Node *node) {
    return node->spelling.type ? node->spelling.type : "";
}

Line layer_text(const Node *node) {
    Line line = {0};
    line_append(&line, "\"%.150s\" (%s)", node->name, layer_type(node));
    return line;
}

void json_add_layer(Json *object, const Node *node) {
    json_add_text(object, "layer", node->name);
    json_add_text(object, "type", layer_type(node));
    json_add_integer(object, "line", node->line);
}
