#include "ir_reader/xml_writer.h"

#include <inttypes.h>
#include <libxml/tree.h>

bool xml_is_name(const char *text) {
    return xmlCheckUTF8((const xmlChar *)text) && xmlValidateNCName((const xmlChar *)text, 0) == 0;
}

static void start_line(XmlWriter *writer) {
    if (writer->in_tag)
        fputs(">\n", writer->stream);
    writer->in_tag = false;
    for (int i = 0; i < writer->depth; i++)
        fputc('\t', writer->stream);
}

void xml_begin(XmlWriter *writer, const char *name) {
    start_line(writer);
    fprintf(writer->stream, "<%s", name);
    writer->in_tag = true;
    writer->depth++;
}

static void write_character(XmlWriter *writer, unsigned char character) {
    switch (character) {
    case '&': fputs("&amp;", writer->stream); break;
    case '<': fputs("&lt;", writer->stream); break;
    case '>': fputs("&gt;", writer->stream); break;
    case '"': fputs("&quot;", writer->stream); break;
    case '\t':
    case '\n':
    case '\r': fprintf(writer->stream, "&#%d;", character); break;
    default: writer->bad_text |= character < ' '; fputc(character, writer->stream);
    }
}

void xml_attribute(XmlWriter *writer, const char *name, const char *value) {
    writer->bad_text |= !xmlCheckUTF8((const xmlChar *)value);
    fprintf(writer->stream, " %s=\"", name);
    for (; *value; value++)
        write_character(writer, *value);
    fputc('"', writer->stream);
}

void xml_int_attribute(XmlWriter *writer, const char *name, int64_t value) {
    fprintf(writer->stream, " %s=\"%" PRId64 "\"", name, value);
}

void xml_end(XmlWriter *writer, const char *name) {
    writer->depth--;
    if (writer->in_tag) {
        fputs(" />\n", writer->stream);
        writer->in_tag = false;
        return;
    }
    start_line(writer);
    fprintf(writer->stream, "</%s>\n", name);
}

void xml_int_element(XmlWriter *writer, const char *name, int64_t value) {
    start_line(writer);
    fprintf(writer->stream, "<%s>%" PRId64 "</%s>\n", name, value, name);
}
