// From the options that a caller gives to those that a device takes.
#pragma once

#include "devices/device.h"

// Refuses what the device does not know, and fills in defaults. The settings are copied to `arena`.
Status device_options_read(const Device *device, const ovr_options *given, Arena *arena,
                           DeviceOptions *options, Error *error);
