// The files of a command line that asks for one run for each: those after the model, and those in
// a folder given to --input.
#pragma once

#include "tools/ovrun/run.h"

typedef struct SeriesFile {
    const char *path;
    // Its path from the deepest folder that holds the whole series, so no other file has this name.
    const char *name;
} SeriesFile;

// The files that one input takes in turn.
typedef struct Series {
    int input;
    const char *origin; // the first file or folder that was given
    SeriesFile *files;
    int count;
    int skipped; // files of other kinds in the folders
} Series;

// The first series sets the runs and their order. Each of the others adds its file of that name.
typedef struct SeriesSet {
    Series *items;
    int count;
} SeriesSet;

// Lists the series: none for a single run.
Status series_find(Run *run, SeriesSet *set, Error *error);
bool series_feeds(const SeriesSet *set, int input);
// Sets the paths of the inputs that vary to those of run number `index`.
Status series_select(const SeriesSet *set, int index, Input *inputs, Error *error);
