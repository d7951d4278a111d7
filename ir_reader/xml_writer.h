// Indented XML, an element at a time. The first failure is kept until the end.
#pragma once

#include "core/status.h"

#include <libxml/xmlwriter.h>
#include <stdio.h>

typedef struct XmlWriter {
    xmlTextWriter *text;
    bool lacked_memory;
    bool bad_text; // some text was not UTF-8, or had a control character that XML cannot hold
} XmlWriter;

// Each open needs a close, even after a failure. The caller checks the stream for errors.
void xml_open(XmlWriter *writer, FILE *stream);
Status xml_close(XmlWriter *writer, Error *error);

bool xml_is_name(const char *text);

void xml_begin(XmlWriter *writer, const char *name);
void xml_attribute(XmlWriter *writer, const char *name, const char *value);
void xml_int_attribute(XmlWriter *writer, const char *name, int64_t value);
void xml_end(XmlWriter *writer);
// <name>value</name>
void xml_int_element(XmlWriter *writer, const char *name, int64_t value);
