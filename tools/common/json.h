// Building JSON with cJSON, for any text and any number.
//
// Each function adds to an object under `key`, or to an array if `key` is NULL. None needs
// checking: if memory runs out, json_print and json_write fail.
#pragma once

#include "core/tensor.h"

#include <cJSON.h>
#include <stdio.h>

typedef cJSON Json;

Json *json_add_object(Json *parent, const char *key);
Json *json_add_array(Json *parent, const char *key);
// Bytes that are not UTF-8 become U+FFFD, in keys too. NULL gives null.
void json_add_text(Json *parent, const char *key, const char *text);
// Adds "file". A path that is not UTF-8 also gets "file_hex", so that a reader can still open it.
void json_add_file(Json *object, const char *path);
// JSON has no numbers for "NaN", "Infinity" and "-Infinity", so they are written as those strings.
void json_add_number(Json *parent, const char *key, double value);
void json_add_integer(Json *parent, const char *key, int64_t value);
void json_add_element(Json *parent, const char *key, const Tensor *tensor, int64_t index);
void json_add_bool(Json *parent, const char *key, bool value);
// An array with -1 for a dynamic dimension, or null for a dynamic rank.
void json_add_shape(Json *parent, const char *key, const Shape *shape);

// These free the document, which starts as cJSON_CreateObject() or cJSON_CreateArray().
Status json_print(Json *document, Error *error);
// On one line, as in JSON Lines.
Status json_print_line(Json *document, FILE *stream, Error *error);
Status json_write(Json *document, const char *path, Error *error);
// The caller frees the document with cJSON_Delete.
Status json_read(const char *path, Json **document, Error *error);
