// Arithmetic and selection on blocks of integers. A Vec is only bits here.
#include "kernels/whole_math.h"

#include <string.h>

enum { VECTOR_BYTES = sizeof(Vec), MOST_SOURCES = 3, BAND_ROWS = 16 };

typedef enum {
    COMBINE,
    DIVIDE,
    DIVIDE_ALIKE, // i32 by a divisor that repeats, whose share of the work leaves the loop
    // These have a third source.
    CLAMP,
    SELECT,
    OPERATIONS
} Operation;

typedef struct {
    Operation operation;
    Format format;
    BinaryKind kind;
} Job;

// Rows of a source. One that repeats is a single vector, at which every offset is masked to 0.
typedef struct {
    const char *start;
    int64_t step, mask;
} Rows;

// Whole vectors. Steps and the length of a row count bytes.
typedef struct {
    char *to;
    int64_t to_step, rows, bytes;
    Rows from[MOST_SOURCES];
} Band;

static Format format_of(NumberType type) {
    return (Format){number_size(type), type == NUMBER_U8};
}

TEMPLATE Words repeated(Format format, const void *from) {
    int64_t wide;
    int32_t narrow;
    if (format.size == 1)
        return splat(format, *(const uint8_t *)from);
    if (format.size == 8) {
        memcpy(&wide, from, sizeof wide);
        return splat(format, wide);
    }
    memcpy(&narrow, from, sizeof narrow);
    return splat(format, narrow);
}

TEMPLATE Words read_at(Rows rows, int64_t at) {
    return (Words)vec_load(rows.start + (at & rows.mask));
}

TEMPLATE Words operate(Job job, const Rows *from, int64_t at) {
    const Format format = job.format;
    const Words a = read_at(from[0], at), b = read_at(from[1], at);
    switch (job.operation) {
    case COMBINE: return combine(job.kind, format, a, b);
    case CLAMP:
        return combine(BINARY_MINIMUM, format, combine(BINARY_MAXIMUM, format, a, b),
                       read_at(from[2], at));
    case SELECT: return pick(equal(format, a, (Words){0}), read_at(from[2], at), b);
    default: return divide(job.kind, format, a, b);
    }
}

TEMPLATE void run_as(Job job, Band band) {
    do {
        const Words divisor = read_at(band.from[1], 0);
        for (int64_t at = 0; at < band.bytes; at += VECTOR_BYTES)
            vec_store(band.to + at,
                      (Vec)(job.operation == DIVIDE_ALIKE
                                ? divide(job.kind, job.format, read_at(band.from[0], at), divisor)
                                : operate(job, band.from, at)));
        band.to += band.to_step;
        UNROLLED
        for (int i = 0; i < MOST_SOURCES; i++)
            band.from[i].start += band.from[i].step;
    } while (--band.rows > 0);
}

TEMPLATE void run_in_format(const Job *job, Format format, const Band *band) {
    UNROLLED
    for (int operation = 0; operation < OPERATIONS; operation++)
        if (operation == (int)job->operation &&
            (operation != DIVIDE_ALIKE || format.size == INTS.size)) {
            run_as((Job){operation, format, job->kind}, *band);
            return;
        }
}

// Each operation has a loop for each size, which takes only whole vectors and so stays small.
static __attribute__((noinline)) void run_vectors(const Job *job, const Band *band) {
    if (job->format.size == INTS.size)
        run_in_format(job, INTS, band);
    else if (job->format.size == LONGS.size)
        run_in_format(job, LONGS, band);
    else
        run_in_format(job, (Format){1, job->format.is_unsigned}, band);
}

// These two move less than a vector. Masks take only whole words.
TEMPLATE Vec read_few(const char *from, int64_t bytes) {
    if (!(bytes & 3))
        return vec_load_n(from, bytes >> 2);
    Vec x = vec_zero();
    memcpy(&x, from, bytes);
    return x;
}

TEMPLATE void write_few(char *to, const Vec *x, int64_t bytes) {
    if (bytes & 3)
        memcpy(to, x, bytes);
    else
        vec_store_n(to, *x, bytes >> 2);
}

// Takes for each row a vector of the value that repeats, or of what follows the whole vectors.
static Rows open_rows(const Band *band, Source source, Format format, int64_t first, int64_t rest,
                      Vec *ends) {
    const int64_t step = source.row_step * format.size;
    const char *start = (const char *)source.data + first * step;
    for (int64_t row = 0; (source.repeats || rest) && row < band->rows; row++)
        ends[row] = source.repeats ? (Vec)repeated(format, start + row * step)
                                   : read_few(start + row * step + band->bytes, rest);
    return source.repeats ? (Rows){(const char *)ends, VECTOR_BYTES, 0} : (Rows){start, step, -1};
}

// The ends of a band's rows are worked on together, as one more row, along which nothing repeats.
static void finish_rows(const Job *job, const Band *band, Vec ends[][BAND_ROWS], int64_t rest) {
    Band joined = {(char *)ends[0], 0, 1, band->rows * VECTOR_BYTES};
    for (int i = 0; i < MOST_SOURCES; i++)
        joined.from[i] = (Rows){(const char *)ends[i], 0, -1};
    const Operation operation = job->operation == DIVIDE_ALIKE ? DIVIDE : job->operation;
    run_vectors(&(Job){operation, job->format, job->kind}, &joined);
    for (int64_t row = 0; row < band->rows; row++)
        write_few(band->to + row * band->to_step + band->bytes, &ends[0][row], rest);
}

static void run_job(const Job *job, Target to, const Source *sources, Extent extent) {
    const int64_t step = to.row_step * job->format.size, bytes = extent.columns * job->format.size;
    const int64_t rest = bytes & (VECTOR_BYTES - 1);
    const int64_t most = step ? BAND_ROWS : 1; // else a row reads what the last one gave
    Vec ends[MOST_SOURCES][BAND_ROWS];
    for (int64_t row = 0; row < extent.rows; row += most) {
        Band band = {(char *)to.data + row * step, step,
                     extent.rows - row < most ? extent.rows - row : most, bytes - rest};
        for (int i = 0; i < MOST_SOURCES; i++)
            band.from[i] = i < 2 || job->operation >= CLAMP
                               ? open_rows(&band, sources[i], job->format, row, rest, ends[i])
                               : band.from[0];
        if (band.bytes)
            run_vectors(job, &band);
        if (rest)
            finish_rows(job, &band, ends, rest);
    }
}

void KERNEL(whole_binary)(BinaryKind kind, NumberType type, Target to, Source a, Source b,
                          Extent extent) {
    const bool divides = kind >= BINARY_DIVIDE && kind <= BINARY_FLOOR_DIVIDE;
    const Operation division = b.repeats && type == NUMBER_I32 ? DIVIDE_ALIKE : DIVIDE;
    run_job(&(Job){divides ? division : COMBINE, format_of(type), kind}, to, (Source[]){a, b},
            extent);
}

// The second source where the first has any bit set, and else the third. It serves f32 too.
void KERNEL(select)(NumberType type, Target to, const Source *sources, Extent extent) {
    run_job(&(Job){SELECT, format_of(type)}, to, sources, extent);
}

static Words splat_bound(Format format, float bound) {
    const int64_t highest = INT64_MAX >> (64 - 8 * format.size - format.is_unsigned);
    const int64_t lowest = format.is_unsigned ? 0 : -highest - 1;
    return splat(format, bound >= (float)highest  ? highest
                         : bound <= (float)lowest ? lowest
                                                  : (int64_t)bound);
}

static Source everywhere(const Words *x) {
    return (Source){(const float *)x, 0, true};
}

// Inverts bits, negates, takes magnitudes, or clamps to whole bounds.
void KERNEL(whole_activate)(const Activation *how, NumberType type, Target to, Source from,
                            Extent extent) {
    const Format format = format_of(type);
    if (how->kind == ACTIVATION_CLAMP) {
        const Words low = splat_bound(format, how->alpha), high = splat_bound(format, how->beta);
        run_job(&(Job){CLAMP, format}, to, (Source[]){from, everywhere(&low), everywhere(&high)},
                extent);
        return;
    }
    // Inverting is subtracting from -1.
    const Words origin = (Words){0} - (how->kind == ACTIVATION_NOT);
    const BinaryKind kind = how->kind == ACTIVATION_ABS ? BINARY_DISTANCE : BINARY_SUBTRACT;
    KERNEL(whole_binary)(kind, type, to, everywhere(&origin), from, extent);
}

TEMPLATE Words fold(BinaryKind kind, Format format, Words a, Words b) {
    return kind == BINARY_ADD
               ? plus(format, a, b)
               : pick(less(format, a, b) ^ -(uint32_t)(kind == BINARY_MINIMUM), b, a);
}

// The sum, the maximum or the minimum of a run of i64 or i32.
void KERNEL(whole_reduce)(BinaryKind kind, NumberType type, void *to, const float *from,
                          int64_t count) {
    const bool is_wide = type == NUMBER_I64;
    const Format format = is_wide ? LONGS : INTS;
    const int words = 1 + is_wide;
    const Words neutral = kind == BINARY_ADD ? (Words){0} : repeated(format, from);
    int64_t left = words * count;
    Words total = neutral;
    for (; left > LANES; from += LANES, left -= LANES)
        total = fold(kind, format, total, (Words)vec_load(from));
    total = fold(kind, format, total, (Words)vec_load_or(from, left, (Vec)neutral));
    int64_t result = is_wide ? ((SignedWide)total)[0] : ((VecInts)total)[0];
    for (int lane = 1; lane < LANES / words; lane++) {
        const int64_t x = is_wide ? ((SignedWide)total)[lane] : ((VecInts)total)[lane];
        result = kind == BINARY_ADD                         ? (int64_t)((uint64_t)result + x)
                 : (x < result) == (kind == BINARY_MINIMUM) ? x
                                                            : result;
    }
    if (is_wide)
        *(int64_t *)to = result;
    else
        *(int32_t *)to = (int32_t)result;
}
