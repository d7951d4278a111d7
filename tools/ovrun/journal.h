// Takes the outcomes of many runs from any thread, and prints them in the order of the files.
#pragma once

#include "tools/common/progress.h"
#include "tools/ovrun/series.h"

#include <pthread.h>

// The texts are from malloc.
typedef struct Outcome {
    char *results; // for standard output
    char *notes;   // on what was done to pictures; only the first are shown
    char *problem; // or NULL
} Outcome;

void outcome_free(Outcome *outcome);

typedef struct Journal {
    pthread_mutex_t lock;
    Run *run;
    const Series *series;
    Outcome *waiting; // by file
    int taken, finished, printed, failed;
    bool noted, shares_terminal;
    Progress progress;
    Status status; // of what stopped the work
    Error error;
} Journal;

Status journal_open(Journal *journal, Run *run, const Series *series, Error *error);
// The index of the next file to work on, or -1 if there is none or the work has been stopped.
int journal_take(Journal *journal);
// Takes over the outcome. `finished` is the run that gave it.
void journal_add(Journal *journal, int index, const Outcome *outcome, const Run *finished);
void journal_stop(Journal *journal, Status status, const Error *error);
// Prints a summary, and fails unless every file has been done.
Status journal_close(Journal *journal, Error *error);
