// The report, as benchmark_app's lines or as JSON.
#pragma once

#include "tools/ovbench/bench.h"
#include "tools/ovbench/tokens.h"

// Each prints a line as soon as it is known, unless the report is JSON.
void report_line(const Bench *bench, const char *format, ...) PRINTF_LIKE(2);
void report_ms(const Bench *bench, const char *label, double ms);

// Each ends the report.
Status report_runs(const Bench *bench, Error *error);
Status report_tokens(const Bench *bench, TokenCounts counts, const TokenTimes *times, Error *error);
