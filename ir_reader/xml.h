// An IR's XML as a light tree of tags and attributes. Text is dropped, except that of <dim>.
#pragma once

#include "ops/attributes.h"

typedef struct Element {
    Spelling tag; // the element's name as `type`, and its attributes
    struct Element *first_child, *next;
    int line;
    // <dim> children, which are most of a file, are not elements but numbers here.
    int dim_count; // MAX_RANK + 1 stands for any more than fit
    int64_t *dims;
} Element;

// Also bounds the recursion into the bodies of loops and branches, at three levels a body.
enum { XML_MOST_DEPTH = 64 };
enum { XML_MOST_MIB = 512 };

// Fails for a document type declaration, so no entity is ever defined and nothing is fetched.
Status xml_parse(const char *text, size_t size, Arena *arena, const Element **root, Error *error);

bool element_is(const Element *element, const char *name);
// These two take NULL for an element with no children.
const Element *element_child(const Element *parent, const char *name);
int element_count(const Element *parent, const char *name);
// The next sibling with the same name.
const Element *element_next(const Element *element);

// The attribute's text, or `fallback` if it or the element is missing.
const char *element_text(const Element *element, const char *attribute, const char *fallback);
// Read attributes through this, and then pass it to element_status.
AttributeReader element_reader(const Element *element, Error *error);
// The reader's status, with the element and its line named in the error.
Status element_status(const Element *element, const AttributeReader *reader);

#define FOR_EACH_CHILD(child, parent, name)                                                        \
    for (const Element *(child) = element_child(parent, name); (child);                            \
         (child) = element_next(child))
