// A finished diff as text, JSON and a plot.
#pragma once

#include "tools/ovcheck/diff/diff.h"

// `inputs` says what the models ran on. A long table is shortened unless `all` is set.
void diff_print(const Diff *diff, const char *inputs, bool all);
Status diff_print_json(const Diff *diff, const char *inputs, Error *error);
// An .svg file, or an .html page that also has the verdict and the table.
Status diff_plot(const Diff *diff, const char *path, Error *error);

const char *pair_verdict_name(PairVerdict verdict);
// The verdict in one sentence.
Line diff_summary(const Diff *diff);
