#include "devices/gna/settings.h"

#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static const char SCALE_FACTOR[] = "GNA_SCALE_FACTOR";

const char *const GNA_CONFIG_KEYS[] = {"GNA_DEVICE_MODE",
                                       "GNA_COMPILE_TARGET",
                                       "GNA_PRECISION",
                                       "GNA_COMPACT_MODE",
                                       "GNA_STRICT",
                                       SCALE_FACTOR,
                                       "GNA_SCALE_FACTOR_*",
                                       "GNA_PWL_MAX_ERROR_PERCENT",
                                       NULL};

// The value's position among `choices`, which commas part. The first is the default.
static Status read_choice(const DeviceOptions *options, const char *key, const char *choices,
                          int *choice, Error *error) {
    const char *value = device_setting(options, key);
    *choice = 0;
    for (const char *at = choices; value && *at; ++*choice) {
        const size_t length = strcspn(at, ",");
        if (strlen(value) == length && text_starts_alike(at, value, length))
            return OVR_OK;
        at += length + strspn(at + length, ", ");
    }
    return value ? INVALID(error, "%s is \"%.80s\", not one of %s", key, value, choices) : OVR_OK;
}

static Status read_number(const char *key, const char *value, double low, double high,
                          double *number, Error *error) {
    const char *cursor = value;
    REQUIRE(text_take_float(&cursor, number) && !*cursor && *number >= low && *number <= high,
            error, "%s is \"%.80s\", not a number from %g to %g", key, value, low, high);
    return OVR_OK;
}

static Status read_scale_factor(const Attribute *setting, GnaSettings *settings, Error *error) {
    const char *cursor = setting->name + strlen(SCALE_FACTOR);
    int64_t input = 0;
    const bool names_input =
        !*cursor || (text_take(&cursor, "_") && text_take_int(&cursor, &input));
    REQUIRE(names_input && !*cursor && input >= 0 && input < GNA_MOST_SCALE_FACTORS, error,
            "%.80s does not end in the number of an input, from 0 to %d", setting->name,
            GNA_MOST_SCALE_FACTORS - 1);
    return read_number(setting->name, setting->value, 1e-12, 1e12, &settings->scale_factors[input],
                       error);
}

GnaGeneration gna_target(const DeviceOptions *options) {
    const char *target = device_setting(options, "GNA_COMPILE_TARGET");
    return target && text_alike(target, "GNA_TARGET_3_0") ? GNA_3_0 : GNA_2_0;
}

Status gna_settings_read(const DeviceOptions *options, GnaSettings *settings, Error *error) {
    int mode, target, precision, compactness, strictness;
    TRY(read_choice(options, "GNA_DEVICE_MODE",
                    "GNA_SW_EXACT, GNA_SW_FP32, GNA_HW, GNA_AUTO, GNA_SW", &mode, error));
    TRY(read_choice(options, "GNA_COMPILE_TARGET", "GNA_TARGET_2_0, GNA_TARGET_3_0", &target,
                    error));
    TRY(read_choice(options, "GNA_PRECISION", "I16, I8", &precision, error));
    TRY(read_choice(options, "GNA_COMPACT_MODE", "YES, NO", &compactness, error));
    TRY(read_choice(options, "GNA_STRICT", "NO, YES", &strictness, error));
    *settings = (GnaSettings){.mode = mode,
                              .generation = gna_target(options),
                              .has_int8_weights = precision == 1,
                              .is_compact = compactness == 0,
                              .is_strict = strictness == 1};
    const char *key = "GNA_PWL_MAX_ERROR_PERCENT";
    double percent = 0;
    if (device_setting(options, key))
        TRY(read_number(key, device_setting(options, key), 0, 100, &percent, error));
    settings->activation_error = percent / 100;
    if (options->is_body) // whose parameters are not the inputs that scale factors are for
        return OVR_OK;
    for (int i = options->config_count - 1; i >= 0; i--) // the last one given is listed first
        if (strncmp(options->config[i].name, SCALE_FACTOR, strlen(SCALE_FACTOR)) == 0)
            TRY(read_scale_factor(&options->config[i], settings, error));
    return OVR_OK;
}
