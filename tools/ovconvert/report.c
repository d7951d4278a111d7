#include "tools/ovconvert/report.h"

#include "tools/common/json.h"
#include "tools/common/printing.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WIDEST_NAME_COLUMN = 48 };

static const struct {
    const char *key, *words;
} REASONS[] = {
    [COMPRESSED] = {NULL, ""},
    [KEPT_FOR_SHAPES] = {"shape_path", "a shape depends on it"},
    [KEPT_AS_PRECISE] = {"precise", "marked precise"},
    [KEPT_FOR_QUANTIZATION] = {"quantization", "quantization depends on it"},
    [KEPT_FOR_INTEGERS] = {"integers", "it is converted to integers"},
    [KEPT_FROM_OVERFLOW] = {"overflow", "it would overflow"},
    [KEPT_FROM_UNDERFLOW] = {"underflow", "it is too small for f16"},
};

static const char *stored_as(const ConstantReport *constant) {
    return type_name(constant->verdict == COMPRESSED ? OVR_F16 : constant->type);
}

static bool is_notable(const ConstantReport *constant) {
    return constant->verdict != COMPRESSED || constant->vanishing > 0;
}

static void print_table(const CompressionReport *report, bool list_all) {
    int width = 0;
    for (int i = 0; i < report->count; i++)
        if (list_all || is_notable(&report->constants[i]))
            width = (int)clamp_i64(printable_width(report->constants[i].name),
                                   max_i64(width, sizeof "constant"), WIDEST_NAME_COLUMN);
    if (width == 0)
        return;
    printf("%-*s %10s %9s %9s  stored as\n", width, "constant", "values", "overflow", "vanish");
    for (int i = 0; i < report->count; i++) {
        const ConstantReport *constant = &report->constants[i];
        if (!list_all && !is_notable(constant))
            continue;
        print_padded(stdout, constant->name, width);
        printf(" %10" PRId64 " %9" PRId64 " %9" PRId64 "  %s%s%s\n", constant->count,
               constant->overflowing, constant->vanishing, stored_as(constant),
               constant->verdict == COMPRESSED ? "" : ": ", REASONS[constant->verdict].words);
    }
    putchar('\n');
}

static void print_compression(const CompressionReport *report, bool list_all) {
    int compressed = 0;
    int64_t values = 0;
    int64_t vanished = 0;
    for (int i = 0; i < report->count; i++) {
        if (report->constants[i].verdict != COMPRESSED)
            continue;
        compressed++;
        values += report->constants[i].count;
        vanished += report->constants[i].vanishing;
    }
    print_table(report, list_all);
    if (report->count == 0)
        puts("There are no f32 or f64 constants to compress.");
    else
        printf("Compressed %d of %d constants to f16. Of their %" PRId64 " values, %" PRId64
               " vanished to zero.\n",
               compressed, report->count, values, vanished);
}

void print_conversion(const Conversion *conversion, bool list_all) {
    if (conversion->data_type == OVR_F16)
        print_compression(&conversion->compression, list_all);
    if (conversion->from_kaldi)
        printf("Wrote %s as IR v11, with %" PRId64
               " bytes of weights. Its context is %s frames to the left and %s to the right.\n",
               printable(conversion->xml_path).text, conversion->new_bytes,
               conversion->left_context, conversion->right_context);
    else
        printf("Wrote %s as IR v11. The weights went from %" PRId64 " to %" PRId64 " bytes.\n",
               printable(conversion->xml_path).text, conversion->old_bytes, conversion->new_bytes);
}

Status print_conversion_json(const Conversion *conversion, Error *error) {
    Json *document = cJSON_CreateObject();
    json_add_text(document, "source", conversion->source);
    if (conversion->from_kaldi) {
        json_add_integer(document, "left_context", strtol(conversion->left_context, NULL, 10));
        json_add_integer(document, "right_context", strtol(conversion->right_context, NULL, 10));
    } else {
        json_add_integer(document, "source_ir_version", conversion->source_version);
        json_add_integer(document, "source_weight_bytes", conversion->old_bytes);
    }
    json_add_text(document, "xml", conversion->xml_path);
    json_add_text(document, "bin", conversion->bin_path);
    json_add_integer(document, "weight_bytes", conversion->new_bytes);
    json_add_text(document, "data_type",
                  conversion->data_type ? type_precision_name(conversion->data_type) : NULL);
    Json *constants = json_add_array(document, "constants");
    for (int i = 0; i < conversion->compression.count; i++) {
        const ConstantReport *constant = &conversion->compression.constants[i];
        Json *entry = json_add_object(constants, NULL);
        json_add_text(entry, "name", constant->name);
        json_add_integer(entry, "line", constant->line);
        json_add_integer(entry, "values", constant->count);
        json_add_integer(entry, "overflow", constant->overflowing);
        json_add_integer(entry, "vanish", constant->vanishing);
        json_add_text(entry, "stored_as", stored_as(constant));
        json_add_text(entry, "kept_for", REASONS[constant->verdict].key);
    }
    return json_print(document, error);
}
