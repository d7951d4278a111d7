// Runs a model once for each file of a series, several at a time.
#pragma once

#include "tools/ovrun/series.h"

// A file that cannot be used is reported and the rest go on; the whole then fails at the end.
Status many_run(Run *run, const SeriesSet *series, Error *error);
