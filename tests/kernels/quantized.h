// Seeded random quantised networks, in each form that converters write.
#pragma once

#include "tests/kernels/script.h"

void write_quantized_network(Script *script);
