#include "ir_reader/xml_writer.h"

#include <inttypes.h>
#include <libxml/chvalid.h>

static void note(XmlWriter *writer, int result) {
    writer->lacked_memory |= result < 0;
}

// libxml2 would print a failure that it heard of. The stream remembers it.
static int write_bytes(void *stream, const char *bytes, int size) {
    fwrite(bytes, 1, size, stream);
    return size;
}

void xml_open(XmlWriter *writer, FILE *stream) {
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(write_bytes, NULL, stream, NULL);
    *writer = (XmlWriter){output ? xmlNewTextWriter(output) : NULL};
    if (!writer->text)
        xmlOutputBufferClose(output);
    note(writer, xmlTextWriterSetIndent(writer->text, true));
    note(writer, xmlTextWriterSetIndentString(writer->text, BAD_CAST "\t"));
    note(writer, xmlTextWriterStartDocument(writer->text, NULL, "UTF-8", NULL));
}

Status xml_close(XmlWriter *writer, Error *error) {
    note(writer, xmlTextWriterFlush(writer->text));
    xmlFreeTextWriter(writer->text);
    REQUIRE_MEMORY(!writer->lacked_memory, error);
    REQUIRE(!writer->bad_text, error,
            "a name or attribute is not UTF-8 or has a control character, which XML cannot hold");
    return OVR_OK;
}

bool xml_is_name(const char *text) {
    return xmlCheckUTF8(BAD_CAST text) && xmlValidateNCName(BAD_CAST text, 0) == 0;
}

static bool is_xml_text(const xmlChar *text) {
    for (const xmlChar *at = text; *at; at++)
        if (!xmlIsChar_ch(*at))
            return false;
    return xmlCheckUTF8(text);
}

void xml_begin(XmlWriter *writer, const char *name) {
    note(writer, xmlTextWriterStartElement(writer->text, BAD_CAST name));
}

void xml_attribute(XmlWriter *writer, const char *name, const char *value) {
    if (is_xml_text(BAD_CAST value))
        note(writer, xmlTextWriterWriteAttribute(writer->text, BAD_CAST name, BAD_CAST value));
    else
        writer->bad_text = true;
}

void xml_int_attribute(XmlWriter *writer, const char *name, int64_t value) {
    note(writer, xmlTextWriterWriteFormatAttribute(writer->text, BAD_CAST name, "%" PRId64, value));
}

void xml_end(XmlWriter *writer) {
    note(writer, xmlTextWriterEndElement(writer->text));
}

void xml_int_element(XmlWriter *writer, const char *name, int64_t value) {
    note(writer, xmlTextWriterWriteFormatElement(writer->text, BAD_CAST name, "%" PRId64, value));
}
