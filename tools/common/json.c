#include "tools/common/json.h"

#include "core/mapping.h"
#include "tools/common/files.h"
#include "tools/common/printing.h"
#include "tools/common/utf8.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *valid_utf8_copy(const char *text, size_t size) {
    char *copy = malloc(size * UTF8_MAX_BYTES + 1);
    if (!copy)
        return NULL;
    char *to = copy;
    for (size_t read = 0; read < size;) {
        uint32_t code;
        const int length = utf8_decode(text + read, size - read, &code);
        to += utf8_encode(length && code ? code : REPLACEMENT_CHARACTER, to);
        read += length ? length : 1;
    }
    *to = '\0';
    return copy;
}

static Json *add(Json *parent, const char *key, Json *item) {
    char *valid_key = key ? valid_utf8_copy(key, strlen(key)) : NULL;
    const bool added =
        key ? cJSON_AddItemToObject(parent, valid_key, item) : cJSON_AddItemToArray(parent, item);
    free(valid_key);
    if (added)
        return item;
    cJSON_Delete(item);
    if (parent)
        parent->type = cJSON_Invalid; // which cJSON refuses to print
    return NULL;
}

Json *json_add_object(Json *parent, const char *key) {
    return add(parent, key, cJSON_CreateObject());
}

Json *json_add_array(Json *parent, const char *key) {
    return add(parent, key, cJSON_CreateArray());
}

static void add_string(Json *parent, const char *key, ovr_string string) {
    char *valid = valid_utf8_copy(string.bytes, string.size);
    add(parent, key, valid ? cJSON_CreateString(valid) : NULL);
    free(valid);
}

void json_add_text(Json *parent, const char *key, const char *text) {
    if (text)
        add_string(parent, key, (ovr_string){text, strlen(text)});
    else
        add(parent, key, cJSON_CreateNull());
}

void json_add_file(Json *object, const char *path) {
    json_add_text(object, "file", path);
    const char *written = cJSON_GetStringValue(cJSON_GetObjectItem(object, "file"));
    if (!written || strcmp(written, path) == 0)
        return;
    char *digits = malloc(2 * strlen(path) + 1);
    for (size_t i = 0; digits && path[i]; i++)
        snprintf(digits + 2 * i, 3, "%02x", (uint8_t)path[i]);
    add(object, "file_hex", digits ? cJSON_CreateString(digits) : NULL);
    free(digits);
}

void json_add_number(Json *parent, const char *key, double value) {
    if (isfinite(value))
        add(parent, key, cJSON_CreateNumber(value));
    else
        json_add_text(parent, key, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

void json_add_integer(Json *parent, const char *key, int64_t value) {
    char digits[24]; // cJSON's own numbers are doubles, which round past 2^53
    snprintf(digits, sizeof digits, "%" PRId64, value);
    add(parent, key, cJSON_CreateRaw(digits));
}

void json_add_element(Json *parent, const char *key, const Tensor *tensor, int64_t index) {
    if (tensor->type == OVR_STRING) {
        add_string(parent, key, ((const ovr_string *)tensor->data)[index]);
        return;
    }
    // cJSON's own numbers may lose a double's last bit, which only the narrower floats can spare.
    const double value = tensor_get_float(tensor, index);
    if (!isfinite(value) || (type_is_float(tensor->type) && tensor->type != OVR_F64))
        json_add_number(parent, key, value);
    else
        add(parent, key, cJSON_CreateRaw(element_printable(tensor, index, DBL_DECIMAL_DIG).text));
}

void json_add_bool(Json *parent, const char *key, bool value) {
    add(parent, key, cJSON_CreateBool(value));
}

void json_add_shape(Json *parent, const char *key, const Shape *shape) {
    Json *dims =
        add(parent, key, shape->rank == DYNAMIC ? cJSON_CreateNull() : cJSON_CreateArray());
    for (int axis = 0; axis < shape->rank; axis++)
        json_add_integer(dims, NULL, shape->dims[axis]);
}

static Status print_and_free(Json *document, bool indented, FILE *stream, Error *error) {
    char *text = indented ? cJSON_Print(document) : cJSON_PrintUnformatted(document);
    cJSON_Delete(document);
    REQUIRE_MEMORY(text, error);
    fprintf(stream, "%s\n", text);
    cJSON_free(text);
    return OVR_OK;
}

Status json_print(Json *document, Error *error) {
    return print_and_free(document, true, stdout, error);
}

Status json_print_line(Json *document, FILE *stream, Error *error) {
    return print_and_free(document, false, stream, error);
}

Status json_write(Json *document, const char *path, Error *error) {
    OutputFile file;
    const Status status = output_open(&file, path, error);
    if (status != OVR_OK) {
        cJSON_Delete(document);
        return status;
    }
    return output_close(&file, print_and_free(document, true, file.stream, error), error);
}

static int line_number(const char *start, const char *at) {
    int line = 1;
    for (; start < at; start++)
        line += *start == '\n';
    return line;
}

Status json_read(const char *path, Json **document, Error *error) {
    Mapping file;
    TRY(mapping_open(path, &file, error));
    const char *end = file.data;
    *document = cJSON_ParseWithLengthOpts(file.data, file.size, &end, false);
    while (*document && end < file.data + file.size && strchr(" \t\r\n", *end))
        end++;
    const bool valid = *document && end == file.data + file.size;
    const int line = valid ? 0 : line_number(file.data, end);
    mapping_close(&file);
    if (valid)
        return OVR_OK;
    cJSON_Delete(*document);
    *document = NULL;
    return INVALID(error, "%s:%d: this is not valid JSON", path, line);
}
