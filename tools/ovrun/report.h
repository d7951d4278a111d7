// What a run found, for a person or as JSON.
#pragma once

#include "tools/ovrun/classes.h"
#include "tools/ovrun/detections.h"

typedef struct Findings {
    Detections detections;
    Ranking *rankings; // one for each output, or NULL for a detector
} Findings;

Status findings_make(Run *run, const Labels *labels, Findings *findings, Error *error);
Status report_findings(const Run *run, const Findings *findings, Error *error);
