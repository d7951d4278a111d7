// A network in the terms of libGNA.
#pragma once

#include "core/memory.h"
#include "devices/gna/library_abi.h"
#include "devices/gna/network.h"

// `constants` and `working` are the regions in the library's memory.
Status gna_library_describe(const GnaNetwork *network, char *constants, char *working, Arena *arena,
                            Gna2Model *model, Error *error);
