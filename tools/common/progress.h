// A progress bar on standard error, if that is a terminal.
#pragma once

#include <stdbool.h>

typedef struct Progress {
    int total;
    bool enabled, visible;
    double start_seconds, drawn_seconds;
} Progress;

Progress progress_start(int total);
// Cheap to call often. `name` is what is being worked on.
void progress_show(Progress *progress, int done, const char *name);
// Makes way for other output, until the next progress_show.
void progress_clear(Progress *progress);
