// --draw.
#pragma once

#include "tools/ovrun/detections.h"

// Writes a PNG of the picture with a captioned frame around each detection of the first item.
Status draw_detections(const Image *picture, const Detections *detections, const char *path,
                       Arena *arena, Error *error);
