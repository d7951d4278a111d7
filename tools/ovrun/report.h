// What a run found, for a person or as JSON.
#pragma once

#include "tools/ovrun/destinations.h"
#include "tools/ovrun/findings.h"

Status report_findings(const Run *run, const Findings *findings, Error *error);
// These two are for one file of a series. JSON takes one line.
Status report_file(const Run *run, const char *path, const Findings *findings,
                   const Destinations *saved, bool as_json, FILE *out, Error *error);
Status report_bad_file(const char *path, const char *problem, FILE *out, Error *error);
