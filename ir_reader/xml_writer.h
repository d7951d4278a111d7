// Indented XML, an element at a time. Text is escaped, and an element without children is closed
// in its own tag.
#pragma once

#include "core/status.h"

#include <stdio.h>

typedef struct XmlWriter {
    FILE *stream;
    int depth;
    bool in_tag;   // attributes may still follow
    bool bad_text; // some text was not UTF-8, or had a control character that XML cannot hold
} XmlWriter;

bool xml_is_name(const char *text);

void xml_begin(XmlWriter *writer, const char *name);
void xml_attribute(XmlWriter *writer, const char *name, const char *value);
void xml_int_attribute(XmlWriter *writer, const char *name, int64_t value);
void xml_end(XmlWriter *writer, const char *name);
// <name>value</name>
void xml_int_element(XmlWriter *writer, const char *name, int64_t value);
