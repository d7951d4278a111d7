#include "ir_reader/xml.h"

#include "core/text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <string.h>

// libxml2 takes time with the square of each of these. A tag's attributes are known only after it
// has compared them all, so equals signs are counted on the way in.
enum {
    MOST_ATTRIBUTES = 1024,
    MOST_EQUALS_SIGNS = 20000,
    MOST_NAMESPACES = 64,
    MOST_NAMES = 50000
};

typedef struct {
    const char *unread;
    size_t unread_size;
    int equals_signs; // read since the last tag was opened
    int namespaces;
    xmlParserCtxt *context;
    Arena *arena;
    // The open elements, under one that stands for the document. An open <dim> is NULL.
    Element *open[XML_MOST_DEPTH + 1];
    Element *last_child[XML_MOST_DEPTH + 1];
    int depth;
    char dim_text[32];
    size_t dim_length;
    Status status;
    Error *error;
} Parser;

static int current_line(const Parser *parser) {
    return xmlSAX2GetLineNumber(parser->context);
}

static void stop_on_failure(Parser *parser, Status status) {
    if (status == OVR_OK)
        return;
    parser->status = status;
    xmlStopParser(parser->context);
}

// libxml2 gives five pointers an attribute: name, prefix, namespace, value and the value's end.
static Status copy_attributes(Parser *parser, const xmlChar **fields, int count, Spelling *tag) {
    Attribute *attributes = ARENA_NEW(parser->arena, Attribute, count);
    REQUIRE_MEMORY(attributes, parser->error);
    for (int i = 0; i < count; i++, fields += 5) {
        attributes[i].name = arena_strdup(parser->arena, (const char *)fields[0]);
        attributes[i].value =
            arena_strndup(parser->arena, (const char *)fields[3], fields[4] - fields[3]);
        REQUIRE_MEMORY(attributes[i].name && attributes[i].value, parser->error);
    }
    tag->attributes = attributes;
    tag->attribute_count = count;
    return OVR_OK;
}

static Status open_element(Parser *parser, const char *name, const xmlChar **fields, int count) {
    Element *parent = parser->open[parser->depth];
    REQUIRE(parent, parser->error, "line %d: <dim> holds an element", current_line(parser));
    if (parser->depth == XML_MOST_DEPTH)
        return UNSUPPORTED(parser->error, "line %d: elements are nested more than %d deep",
                           current_line(parser), XML_MOST_DEPTH);
    Element *element = NULL;
    if (element_is(parent, "port") && strcmp(name, "dim") == 0) {
        parser->dim_length = 0;
    } else {
        element = ARENA_NEW(parser->arena, Element, 1);
        REQUIRE_MEMORY(element, parser->error);
        element->line = current_line(parser);
        element->tag.type = arena_strdup(parser->arena, name);
        REQUIRE_MEMORY(element->tag.type, parser->error);
        TRY(copy_attributes(parser, fields, count, &element->tag));
        Element **last = &parser->last_child[parser->depth];
        *(*last ? &(*last)->next : &parent->first_child) = element;
        *last = element;
    }
    parser->depth++;
    parser->open[parser->depth] = element;
    parser->last_child[parser->depth] = NULL;
    return OVR_OK;
}

static Status append_dim(Parser *parser, Element *port) {
    const char *cursor = parser->dim_text;
    int64_t dim;
    parser->dim_text[parser->dim_length] = '\0';
    if (!text_take_int(&cursor, &dim) || *cursor || dim < 0)
        dim = DYNAMIC;
    if (!port->dims)
        port->dims = ARENA_NEW(parser->arena, int64_t, MAX_RANK);
    REQUIRE_MEMORY(port->dims, parser->error);
    if (port->dim_count < MAX_RANK)
        port->dims[port->dim_count] = dim;
    port->dim_count = (int)min_i64(port->dim_count + 1, MAX_RANK + 1);
    return OVR_OK;
}

static Status check_counts(const Parser *parser, int attributes) {
    const int line = current_line(parser);
    if (attributes > MOST_ATTRIBUTES || parser->equals_signs > MOST_EQUALS_SIGNS)
        return UNSUPPORTED(parser->error, "line %d: a tag has too many attributes, over %d", line,
                           MOST_ATTRIBUTES);
    if (parser->namespaces > MOST_NAMESPACES)
        return UNSUPPORTED(parser->error, "line %d: over %d namespaces are declared", line,
                           MOST_NAMESPACES);
    if (parser->context && xmlDictSize(parser->context->dict) > MOST_NAMES)
        return UNSUPPORTED(parser->error, "line %d: tags and attributes have over %d names", line,
                           MOST_NAMES);
    return OVR_OK;
}

static void on_start(void *user, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **fields) {
    (void)prefix, (void)uri, (void)namespaces, (void)defaulted_count;
    Parser *parser = user;
    parser->equals_signs = 0;
    parser->namespaces += namespace_count;
    if (parser->status == OVR_OK)
        stop_on_failure(parser, check_counts(parser, attribute_count));
    if (parser->status == OVR_OK)
        stop_on_failure(parser, open_element(parser, (const char *)name, fields, attribute_count));
}

static void on_end(void *user, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    Parser *parser = user;
    if (parser->status == OVR_OK && !parser->open[parser->depth--])
        stop_on_failure(parser, append_dim(parser, parser->open[parser->depth]));
}

static void on_text(void *user, const xmlChar *text, int length) {
    Parser *parser = user;
    if (parser->open[parser->depth])
        return;
    for (int i = 0; i < length && parser->dim_length + 1 < sizeof parser->dim_text; i++)
        if (text[i] > ' ')
            parser->dim_text[parser->dim_length++] = (char)text[i];
}

static void on_document_type(void *user, const xmlChar *name, const xmlChar *public_id,
                             const xmlChar *system_id) {
    (void)name, (void)public_id, (void)system_id;
    Parser *parser = user;
    stop_on_failure(parser, INVALID(parser->error, "line %d: an IR file has no <!DOCTYPE>",
                                    current_line(parser)));
}

static void on_error(void *user, const xmlError *problem) {
    Parser *parser = user;
    if (parser->status != OVR_OK)
        return;
    const char *message = problem->message ? problem->message : "";
    if (problem->code == XML_ERR_NO_MEMORY)
        parser->status = NO_MEMORY(parser->error);
    else if (problem->level == XML_ERR_FATAL)
        parser->status = INVALID(parser->error, "line %d: malformed XML: %.*s", problem->line,
                                 (int)strcspn(message, "\n"), message);
}

static int on_read(void *user, char *buffer, int capacity) {
    Parser *parser = user;
    if (parser->status == OVR_OK)
        parser->status = check_counts(parser, 0);
    // After an error libxml2 would go on to the end, to find more.
    if (parser->status != OVR_OK)
        return 0;
    const size_t size = min_i64(capacity, (int64_t)parser->unread_size);
    memcpy(buffer, parser->unread, size);
    for (const char *at = buffer; (at = memchr(at, '=', buffer + size - at)); at++)
        parser->equals_signs++;
    parser->unread += size;
    parser->unread_size -= size;
    return (int)size;
}

static Status run_parser(Parser *parser) {
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .internalSubset = on_document_type};
    parser->context =
        xmlCreateIOParserCtxt(&handler, parser, on_read, NULL, parser, XML_CHAR_ENCODING_NONE);
    REQUIRE_MEMORY(parser->context, parser->error);
    // NOENT decodes "&amp;" in attributes. HUGE allows long ones, such as lists of labels.
    xmlCtxtUseOptions(parser->context, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
    const bool well_formed = xmlParseDocument(parser->context) == 0;
    xmlFreeParserCtxt(parser->context);
    TRY(parser->status);
    REQUIRE(well_formed && parser->open[0]->first_child, parser->error, "malformed XML");
    return OVR_OK;
}

Status xml_parse(const char *text, size_t size, Arena *arena, const Element **root, Error *error) {
    static pthread_once_t initialised = PTHREAD_ONCE_INIT;
    pthread_once(&initialised, xmlInitParser);
    if (size > (size_t)XML_MOST_MIB << 20)
        return UNSUPPORTED(error, "the XML is larger than %d MiB", XML_MOST_MIB);

    Element document = {.tag.type = ""};
    Parser parser = {
        .unread = text, .unread_size = size, .arena = arena, .open = {&document}, .error = error};
    // Errors of encoding bypass the parser's own handler, and would be printed. This handler is the
    // thread's, and catches them all.
    const xmlStructuredErrorFunc callers_handler = xmlStructuredError;
    void *callers_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&parser, (xmlStructuredErrorFunc)on_error);
    const Status status = run_parser(&parser);
    xmlSetStructuredErrorFunc(callers_context, callers_handler);
    *root = document.first_child;
    return status;
}

bool element_is(const Element *element, const char *name) {
    return strcmp(element->tag.type, name) == 0;
}

static const Element *first_named(const Element *element, const char *name) {
    while (element && !element_is(element, name))
        element = element->next;
    return element;
}

const Element *element_child(const Element *parent, const char *name) {
    return parent ? first_named(parent->first_child, name) : NULL;
}

const Element *element_next(const Element *element) {
    return first_named(element->next, element->tag.type);
}

int element_count(const Element *parent, const char *name) {
    int count = 0;
    FOR_EACH_CHILD (child, parent, name)
        count++;
    return count;
}

const char *element_text(const Element *element, const char *attribute, const char *fallback) {
    const char *text = element ? spelling_find(&element->tag, attribute) : NULL;
    return text ? text : fallback;
}

AttributeReader element_reader(const Element *element, Error *error) {
    return (AttributeReader){.spelling = &element->tag, .error = error};
}

Status element_status(const Element *element, const AttributeReader *reader) {
    if (reader->status != OVR_OK)
        error_prefix(reader->error, "line %d, <%s>", element->line, element->tag.type);
    return reader->status;
}
