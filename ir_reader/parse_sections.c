// The sections of a file beside its layers and edges.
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

static Status read_mean(const Element *element, ChannelMean *mean, Error *error) {
    AttributeReader reader = element_reader(element, error);
    mean->is_plane = !attr_has(&reader, "value");
    mean->value = attr_float(&reader, "value", 0);
    if (mean->is_plane) {
        mean->offset = attr_int(&reader, attr_required(&reader, "offset"), 0);
        mean->size = attr_int(&reader, attr_required(&reader, "size"), 0);
    }
    return element_status(element, &reader);
}

static Status read_channel(const Element *channel, int position, int count, InputMeans *means,
                           bool *seen, Error *error) {
    AttributeReader reader = element_reader(channel, error);
    const int64_t id = attr_int(&reader, "id", position);
    attr_check(&reader, id >= 0 && id < count && !seen[id],
               "channels must be numbered from 0 to %d, once each", count - 1);
    TRY(element_status(channel, &reader));
    seen[id] = true;
    const Element *mean = element_child(channel, "mean");
    if (!mean)
        return OVR_OK;
    means->channel_count = count;
    return read_mean(mean, &means->channels[id], error);
}

Status parse_means(const Element *pre_process, InputMeans *means, const Reading *reading) {
    *means = (InputMeans){0};
    if (!pre_process)
        return OVR_OK;
    AttributeReader reader = element_reader(pre_process, reading->error);
    means->line = pre_process->line;
    means->input_name = attr_text(&reader, "reference-layer-name", "");
    means->plane_type = attr_type(&reader, "mean-precision", OVR_UNDEFINED);
    TRY(element_status(pre_process, &reader));

    const int count = element_count(pre_process, "channel");
    means->channels = ARENA_NEW(reading->scratch, ChannelMean, count);
    bool *seen = ARENA_NEW(reading->scratch, bool, count);
    REQUIRE_MEMORY(means->channels && seen, reading->error);
    int position = 0;
    FOR_EACH_CHILD (channel, pre_process, "channel")
        TRY(read_channel(channel, position++, count, means, seen, reading->error));
    return OVR_OK;
}
