#include "tools/common/progress.h"

#include "core/clock.h"
#include "tools/common/printing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
// A line that wrapped could not be erased.
#define STOP_WRAPPING "\033[?7l"
#define RESUME_WRAPPING "\033[?7h"

static const char FULL_BAR[] = "####################";
static const double SECONDS_BETWEEN_DRAWINGS = 0.1;

Progress progress_start(int total) {
    const char *terminal = getenv("TERM");
    const bool enabled = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (Progress){total, enabled, .start_seconds = seconds_now()};
}

static Line describe_pace(int done, int total, double seconds) {
    Line line = {0};
    if (done == 0 || seconds <= 0)
        return line;
    const long left = (long)(seconds * (total - done) / done + 0.5);
    line_append(&line, ", %.1f/s, %ld:%02ld left", done / seconds, left / 60, left % 60);
    return line;
}

void progress_show(Progress *progress, int done, const char *name) {
    const double now = seconds_now();
    if (!progress->enabled ||
        (progress->visible && now - progress->drawn_seconds < SECONDS_BETWEEN_DRAWINGS))
        return;
    const int width = sizeof FULL_BAR - 1;
    fprintf(stderr, ERASE_LINE STOP_WRAPPING "[%-*.*s] %d/%d%s  %s" RESUME_WRAPPING, width,
            (int)((int64_t)width * done / progress->total), FULL_BAR, done, progress->total,
            describe_pace(done, progress->total, now - progress->start_seconds).text,
            printable(name).text);
    progress->visible = true;
    progress->drawn_seconds = now;
}

void progress_clear(Progress *progress) {
    if (progress->visible)
        fputs(ERASE_LINE, stderr);
    progress->visible = false;
}
