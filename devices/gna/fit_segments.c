// Fits an activation's segments from left to right, each as long as the tolerance allows. Errors
// are measured on the integer slopes, which may have as few as seven bits.
#include "devices/gna/function.h"

#include <math.h>

enum { GRAIN = 4 }; // a segment starts at a multiple of this
enum { PROBES = 8, MOST_KNOTS = 4 };

static const int64_t END = (int64_t)INT32_MAX + 1;
static const double FINEST_TOLERANCE = 1;

typedef struct {
    const GnaTransfer *transfer;
    double tolerance;
    int64_t start; // of the segment being fitted
} Fit;

static double target(const Fit *fit, int64_t x) {
    const GnaTransfer *transfer = fit->transfer;
    return gna_function_at(&transfer->function, (double)x / transfer->input_scale) *
           transfer->output_scale;
}

// -1 or 1 where the target is below or above int16, else 0.
static int overflow_at(const Fit *fit, int64_t x) {
    const double y = target(fit, x);
    return (y > INT16_MAX) - (y < INT16_MIN);
}

static bool overflows_alike(const Fit *fit, int64_t end) {
    return overflow_at(fit, end - GRAIN) == overflow_at(fit, fit->start);
}

static GnaSegment chord(const Fit *fit, int64_t end) {
    const double y = target(fit, fit->start);
    const double slope = (target(fit, end - 1) - y) / (double)(end - 1 - fit->start);
    int precision = 3;
    while (precision > 0 && fabs(ldexp(slope, 8 * (precision + 1))) > INT16_MAX)
        precision--;
    const int64_t whole_slope = saturating_truncate(round(ldexp(slope, 8 * (precision + 1))));
    return (GnaSegment){(int32_t)(fit->start + precision), (int16_t)lround(y),
                        (int16_t)clamp_i64(whole_slope, -INT16_MAX, INT16_MAX)};
}

static bool chord_is_close(const Fit *fit, int64_t end) {
    const GnaSegment segment = chord(fit, end);
    const double slope = ldexp(segment.slope, -gna_segment_shift(segment));
    const int64_t length = end - 1 - fit->start;
    // A bend may hide at either end of a long, flat stretch, so the probes crowd toward the ends.
    for (int probe = 1; probe <= PROBES; probe++) {
        const int64_t margin = length >> probe;
        const int64_t distances[] = {margin, length - margin, length * probe / PROBES};
        for (int i = 0; i < COUNT_OF(distances); i++)
            if (fabs(segment.y_base + slope * (double)distances[i] -
                     target(fit, fit->start + distances[i])) > fit->tolerance)
                return false;
    }
    return true;
}

// The furthest end, up to `limit`, of a segment that passes the test. The shortest always does.
static int64_t furthest(const Fit *fit, int64_t limit, bool (*passes)(const Fit *, int64_t)) {
    if (passes(fit, limit))
        return limit;
    int64_t good = fit->start + GRAIN, bad = limit;
    while (bad - good > GRAIN) {
        const int64_t middle = good + (bad - good) / (2 * GRAIN) * GRAIN;
        *(passes(fit, middle) ? &good : &bad) = middle;
    }
    return good;
}

// The next place where the function may turn or jump.
static int64_t next_knot(const Fit *fit) {
    const GnaFunction *function = &fit->transfer->function;
    const double scale = fit->transfer->input_scale;
    const bool is_clamp = function->kind == GNA_CLAMP;
    const bool jumps = fabs(target(fit, 1) - target(fit, 0)) > INT8_MAX;
    const double knots[MOST_KNOTS] = {0, jumps ? GRAIN : 0, is_clamp ? function->a * scale : 0,
                                      is_clamp ? function->b * scale : 0};
    int64_t next = END;
    for (int i = 0; i < MOST_KNOTS; i++) {
        const double knot = round(knots[i] / GRAIN) * GRAIN;
        if (knot > (double)fit->start && knot < (double)next)
            next = (int64_t)knot;
    }
    return next;
}

// Returns 0 if they are too many.
static int fit_within(const GnaTransfer *transfer, double tolerance, GnaSegment *segments) {
    Fit fit = {transfer, tolerance, INT32_MIN};
    int count = 0;
    for (; fit.start < END && count < GNA_MOST_SEGMENTS; count++) {
        int64_t end = furthest(&fit, next_knot(&fit), overflows_alike);
        const int overflow = overflow_at(&fit, fit.start);
        if (overflow) { // it slopes outward, so that the hardware reports the clipping
            segments[count] = (GnaSegment){(int32_t)fit.start, overflow > 0 ? INT16_MAX : INT16_MIN,
                                           (int16_t)(overflow * INT16_MAX)};
        } else {
            end = furthest(&fit, end, chord_is_close);
            segments[count] = chord(&fit, end);
        }
        fit.start = end;
    }
    return fit.start == END ? count : 0;
}

int gna_fit_segments(const GnaTransfer *transfer, double tolerance,
                     GnaSegment segments[GNA_MOST_SEGMENTS]) {
    tolerance = fmax(tolerance, FINEST_TOLERANCE);
    int count;
    while (!(count = fit_within(transfer, tolerance, segments)))
        tolerance *= 2;
    return count;
}
