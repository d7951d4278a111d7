#include "ir_reader/info_writer.h"

#include <string.h>

// Below this, what is left of a path is one key, slashes and all.
enum { MOST_LEVELS = 14 };

// Writes entries whose paths agree in their first `skipped` characters.
static Status write_level(XmlWriter *xml, const Attribute *entries, int count, size_t skipped,
                          int level, Arena *scratch, Error *error) {
    for (int first = 0, end = 1; first < count; first = end++) {
        const char *path = entries[first].name + skipped;
        const size_t length = strcspn(path, level < MOST_LEVELS ? "/" : "");
        const char *key = arena_strndup(scratch, path, length);
        REQUIRE_MEMORY(key, error);
        const bool is_tag = xml_is_name(key) && strcmp(key, "info") != 0;
        xml_begin(xml, is_tag ? key : "info");
        if (!is_tag)
            xml_attribute(xml, "name", key);
        if (path[length] == '\0') {
            xml_attribute(xml, "value", entries[first].value);
        } else {
            while (end < count && strncmp(entries[end].name + skipped, path, length + 1) == 0)
                end++;
            TRY(write_level(xml, entries + first, end - first, skipped + length + 1, level + 1,
                            scratch, error));
        }
        xml_end(xml);
    }
    return OVR_OK;
}

Status write_model_info(XmlWriter *xml, const Model *model, Arena *scratch, Error *error) {
    xml_begin(xml, "rt_info");
    TRY(write_level(xml, model->info, model->info_count, 0, 0, scratch, error));
    xml_end(xml);
    return OVR_OK;
}
