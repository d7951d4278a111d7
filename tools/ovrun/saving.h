// Writing a run's outputs as arrays, archives and pictures.
#pragma once

#include "tools/ovrun/destinations.h"
#include "tools/ovrun/detections.h"

Status destinations_write(Run *run, const Destinations *destinations, const Detections *detections,
                          Error *error);
