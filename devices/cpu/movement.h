// What other lowerings take from those that make views.
#pragma once

#include "devices/cpu/cpu.h"

Lower lower_gather_as_slice;
