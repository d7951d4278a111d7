#include "tools/ovrun/journal.h"

#include "core/clock.h"
#include "tools/common/interruption.h"
#include "tools/ovrun/saturation.h"

#include <stdlib.h>
#include <unistd.h>

Status journal_open(Journal *journal, Run *run, const Series *series, Error *error) {
    *journal = (Journal){PTHREAD_MUTEX_INITIALIZER,
                         run,
                         series,
                         ARENA_NEW(&run->arena, Outcome, series->count),
                         .shares_terminal = isatty(STDOUT_FILENO),
                         .progress = progress_start(series->count)};
    REQUIRE_MEMORY(journal->waiting, error);
    progress_show(&journal->progress, 0, series->files->path);
    return OVR_OK;
}

int journal_take(Journal *journal) {
    pthread_mutex_lock(&journal->lock);
    const bool goes_on =
        journal->status == OVR_OK && !is_interrupted() && journal->taken < journal->series->count;
    const int index = goes_on ? journal->taken++ : -1;
    pthread_mutex_unlock(&journal->lock);
    return index;
}

void outcome_free(Outcome *outcome) {
    free(outcome->results);
    free(outcome->notes);
    free(outcome->problem);
    *outcome = (Outcome){0};
}

// Each file's results are flushed, so that a reader sees them at once and a crash keeps them.
static void print_next(Journal *journal) {
    Outcome *outcome = &journal->waiting[journal->printed];
    if (outcome->problem || !journal->noted || journal->shares_terminal)
        progress_clear(&journal->progress);
    if (outcome->problem)
        print_notice("ovrun", outcome->problem);
    else if (!journal->noted)
        fputs(outcome->notes, stderr);
    journal->noted |= !outcome->problem;
    fputs(outcome->results, stdout);
    const Status status = cli_flush(&journal->error);
    if (status != OVR_OK) {
        journal->status = status;
        return;
    }
    journal->failed += outcome->problem != NULL;
    journal->printed++;
    outcome_free(outcome);
}

void journal_add(Journal *journal, int index, const Outcome *outcome, const Run *finished) {
    pthread_mutex_lock(&journal->lock);
    journal->waiting[index] = *outcome;
    saturation_merge(journal->run, finished);
    while (journal->printed < journal->taken && journal->waiting[journal->printed].results &&
           !ferror(stdout))
        print_next(journal);
    progress_show(&journal->progress, ++journal->finished, journal->series->files[index].path);
    pthread_mutex_unlock(&journal->lock);
}

void journal_stop(Journal *journal, Status status, const Error *error) {
    pthread_mutex_lock(&journal->lock);
    if (journal->status == OVR_OK) {
        journal->status = status;
        journal->error = *error;
    }
    pthread_mutex_unlock(&journal->lock);
}

static void print_summary(const Journal *journal) {
    const double seconds = seconds_now() - journal->progress.start_seconds;
    const int count = journal->printed, skipped = journal->series->skipped;
    fprintf(stderr, "%d file%s in %.2f s, %.1f a second", count, plural(count), seconds,
            count / seconds);
    if (skipped)
        fprintf(stderr, "; skipped %d that %s not .jpg, .jpeg, .png or .npy", skipped,
                skipped == 1 ? "is" : "are");
    fputc('\n', stderr);
}

Status journal_close(Journal *journal, Error *error) {
    const int count = journal->series->count;
    for (int i = journal->printed; i < journal->taken; i++)
        outcome_free(&journal->waiting[i]);
    pthread_mutex_destroy(&journal->lock);
    progress_clear(&journal->progress);
    print_summary(journal);
    if (journal->printed < count) {
        *error = journal->status == OVR_OK ? (Error){"interrupted"} : journal->error;
        error_prefix(error, "stopped after %d of %d file%s", journal->printed, count,
                     plural(count));
        return journal->status == OVR_OK ? OVR_INVALID : journal->status;
    }
    REQUIRE(!journal->failed, error, "%d of %d file%s failed", journal->failed, count,
            plural(count));
    return OVR_OK;
}
