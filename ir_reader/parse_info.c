// The sections of a file that describe the model as a whole.
#include "ir_reader/parse.h"

#include <stdio.h>

enum { LONGEST_INFO_PATH = 1024, MOST_INFO_ENTRIES = 100000 };

static Status append_info(Attribute entry, const Reading *reading) {
    Model *model = reading->model;
    if (model->info_count == MOST_INFO_ENTRIES)
        return UNSUPPORTED(reading->error, "rt_info has over %d entries", MOST_INFO_ENTRIES);
    Attribute *entries =
        arena_grow(&model->arena, (Attribute *)model->info, model->info_count, sizeof entry);
    entry.name = arena_strdup(&model->arena, entry.name);
    entry.value = arena_strdup(&model->arena, entry.value);
    REQUIRE_MEMORY(entries && entry.name && entry.value, reading->error);
    entries[model->info_count++] = entry;
    model->info = entries;
    return OVR_OK;
}

static Status flatten_info(const Element *parent, const char *prefix, const Reading *reading) {
    for (const Element *child = parent ? parent->first_child : NULL; child; child = child->next) {
        // A key that is no valid tag is written as an attribute.
        const char *key = element_text(child, "name", child->tag.type);
        char path[LONGEST_INFO_PATH + 1];
        if (snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "/" : "", key) >
            LONGEST_INFO_PATH)
            return UNSUPPORTED(reading->error, "line %d: an rt_info key is over %d bytes long",
                               child->line, LONGEST_INFO_PATH);
        const char *value = element_text(child, "value", NULL);
        TRY(value ? append_info((Attribute){path, value}, reading)
                  : flatten_info(child, path, reading));
    }
    return OVR_OK;
}

Status parse_model_info(const Element *net, const Reading *reading) {
    TRY(flatten_info(element_child(net, "rt_info"), "", reading));
    return flatten_info(element_child(net, "meta_data"), "meta_data", reading);
}
