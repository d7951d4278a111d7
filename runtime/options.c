#include "runtime/options.h"

#include "core/parallel.h"
#include "core/text.h"

#include <fnmatch.h>
#include <string.h>

enum { DEFAULT_LOOP_LIMIT = 10000000 };

static Status read_precision(const Device *device, const char *name, DeviceOptions *options,
                             Error *error) {
    options->precision = OVR_F32;
    options->fast = name && text_alike(name, "fast");
    if (!name || options->fast)
        return OVR_OK;
    ElementType type;
    const bool is_known =
        type_from_name(name, &type) && (type == OVR_F32 || type == OVR_F16 || type == OVR_F64);
    if (!is_known || (type != OVR_F32 && device != &reference_device))
        return UNSUPPORTED(error, "%s has no precision \"%s\"; it takes f32 and fast%s",
                           device->name, name, device == &reference_device ? ", f16 and f64" : "");
    options->precision = type;
    return OVR_OK;
}

// The settings that every device takes.
static int64_t *find_limit(DeviceOptions *options, const char *key) {
    if (strcmp(key, "WORK_LIMIT") == 0)
        return &options->work_limit;
    return strcmp(key, "LOOP_LIMIT") == 0 ? &options->loop_limit : NULL;
}

static Status read_limit(const char *key, const char *text, int64_t *limit, Error *error) {
    const char *cursor = text;
    double number;
    REQUIRE(text_take_float(&cursor, &number) && !*cursor && number >= 1, error,
            "%s is a number from 1 up, not \"%s\"", key, text);
    *limit = saturating_truncate(number);
    return OVR_OK;
}

static bool takes_key(const Device *device, const char *key) {
    for (const char *const *known = device->config_keys; known && *known; known++)
        if (fnmatch(*known, key, 0) == 0)
            return true;
    return false;
}

static Status read_config(const Device *device, const char *const *config, Arena *arena,
                          DeviceOptions *options, Error *error) {
    int count = 0;
    while (config && config[count])
        count++;
    Attribute *settings = ARENA_NEW(arena, Attribute, count);
    REQUIRE_MEMORY(settings, error);
    for (int i = 0; i < count; i++) {
        char *value = arena_strdup(arena, config[i]);
        REQUIRE_MEMORY(value, error);
        const char *key = strsep(&value, "=");
        REQUIRE(value, error, "setting \"%s\" is not KEY=VALUE", key);
        int64_t *limit = find_limit(options, key);
        if (limit)
            TRY(read_limit(key, value, limit, error));
        else if (!takes_key(device, key))
            return UNSUPPORTED(error, "%s has no setting \"%s\"", device->name, key);
        settings[count - 1 - i] = (Attribute){key, value}; // the last one given is found first
    }
    options->config = settings;
    options->config_count = count;
    return OVR_OK;
}

Status device_options_read(const Device *device, const ovr_options *given, Arena *arena,
                           DeviceOptions *options, Error *error) {
    REQUIRE(given->threads >= 0 && given->threads <= MOST_THREADS, error,
            "the number of threads must be 1 to %d, not %d", MOST_THREADS, given->threads);
    options->threads = given->threads ? given->threads : ovr_available_threads();
    options->work_limit = INT64_MAX;
    options->loop_limit = DEFAULT_LOOP_LIMIT;
    TRY(read_precision(device, given->precision, options, error));
    return read_config(device, given->config, arena, options, error);
}
