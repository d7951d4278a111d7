// What a run's outputs mean: detections, or the best classes.
#pragma once

#include "tools/ovrun/classes.h"
#include "tools/ovrun/detections.h"

typedef struct Findings {
    Detections detections;
    Ranking *rankings; // one for each output, or NULL for a detector
} Findings;

Status findings_make(Run *run, const Labels *labels, Findings *findings, Error *error);
