// The GNA device's configuration keys.
#pragma once

#include "devices/device.h"
#include "devices/gna/network.h"

enum { GNA_MOST_SCALE_FACTORS = 100 };

typedef enum GnaMode { GNA_SW_EXACT, GNA_SW_FP32, GNA_HW, GNA_AUTO, GNA_SW } GnaMode;

typedef struct GnaSettings {
    GnaMode mode;
    GnaGeneration generation;
    bool has_int8_weights;
    bool is_compact;
    bool is_strict;
    double activation_error;                      // allowed, as a fraction of an activation's range
    double scale_factors[GNA_MOST_SCALE_FACTORS]; // by model input; 0 where none is given
} GnaSettings;

extern const char *const GNA_CONFIG_KEYS[];

// Of options that gna_settings_read has accepted.
GnaGeneration gna_target(const DeviceOptions *options);
Status gna_settings_read(const DeviceOptions *options, GnaSettings *settings, Error *error);
