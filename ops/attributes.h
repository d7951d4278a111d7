// Reading a layer's attributes. The first failure sticks in the reader, so that a parser is a plain
// list of assignments. A missing attribute gives the fallback; a malformed one is an error.
#pragma once

#include "core/graph.h"

typedef struct Ints {
    const int64_t *items;
    int count;
} Ints;

typedef struct Floats {
    const double *items;
    int count;
} Floats;

typedef struct AttributeReader {
    const Spelling *spelling;
    const Op *op;
    int version;          // of the op, not of the opset
    Value *const *inputs; // whose types and shapes may not be known yet
    int input_count;
    int output_count; // a parser may change it
    Arena *arena;
    Status status;
    Error *error;
} AttributeReader;

bool attr_has(const AttributeReader *reader, const char *name);
// Fails unless the attribute is there, and returns its name: attr_int(r, attr_required(r, "k"), 0).
const char *attr_required(AttributeReader *reader, const char *name);
// Fails with this message unless the condition holds.
void attr_check(AttributeReader *reader, bool condition, const char *format, ...) PRINTF_LIKE(3);

const char *attr_text(const AttributeReader *reader, const char *name, const char *fallback);
bool attr_bool(AttributeReader *reader, const char *name, bool fallback);
int64_t attr_int(AttributeReader *reader, const char *name, int64_t fallback);
// A value that is given must be from `least` to INT32_MAX.
int64_t attr_int_from(AttributeReader *reader, const char *name, int64_t fallback, int least);
double attr_float(AttributeReader *reader, const char *name, double fallback);
ElementType attr_type(AttributeReader *reader, const char *name, ElementType fallback);
// i32 or i64.
ElementType attr_index_type(AttributeReader *reader, const char *name, ElementType fallback);
Shape attr_shape(AttributeReader *reader, const char *name, Shape fallback);
// The position of the value in `choices`, written "floor|ceil", in any letter case. A comma joins
// synonyms: "explicit,notset|valid".
int attr_enum(AttributeReader *reader, const char *name, const char *choices, int fallback);
// A missing list is empty.
Ints attr_ints(AttributeReader *reader, const char *name);
Floats attr_floats(AttributeReader *reader, const char *name);
