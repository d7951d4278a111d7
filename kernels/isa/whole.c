// Arithmetic and selection on blocks of integers. A Vec is only bits here.
#include "kernels/whole_math.h"

#include <string.h>

enum { VECTOR_BYTES = sizeof(Vec), MOST_SOURCES = 3 };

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

// A row of a source. One that repeats is a single vector, at which every offset is masked to 0.
typedef struct {
    const char *start;
    int64_t mask;
} Row;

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

TEMPLATE Words read_at(Row row, int64_t at) {
    return (Words)vec_load(row.start + (at & row.mask));
}

TEMPLATE void run_as(Job job, char *to, const Row *rows, int64_t bytes) {
    const Row first = rows[0], second = rows[1], third = rows[job.operation >= CLAMP ? 2 : 1];
    const Format format = job.format;
    const Words divisor = read_at(second, 0);
    for (int64_t at = 0; at < bytes; at += VECTOR_BYTES) {
        const Words a = read_at(first, at), b = read_at(second, at), c = read_at(third, at);
        Words result;
        switch (job.operation) {
        case COMBINE: result = combine(job.kind, format, a, b); break;
        case DIVIDE: result = divide(job.kind, format, a, b); break;
        case DIVIDE_ALIKE: result = divide(job.kind, format, a, divisor); break;
        case CLAMP:
            result = combine(BINARY_MINIMUM, format, combine(BINARY_MAXIMUM, format, a, b), c);
            break;
        default: result = pick(equal(format, a, (Words){0}), c, b);
        }
        vec_store(to + at, (Vec)result);
    }
}

TEMPLATE void run_in_format(const Job *job, Format format, char *to, const Row *rows,
                            int64_t bytes) {
    UNROLLED
    for (int operation = 0; operation < OPERATIONS; operation++)
        if (operation == (int)job->operation &&
            (operation != DIVIDE_ALIKE || format.size == INTS.size)) {
            run_as((Job){operation, format, job->kind}, to, rows, bytes);
            return;
        }
}

// Each operation has a loop for each size, which takes only whole vectors and so stays small.
static __attribute__((noinline)) void run_vectors(const Job *job, char *to, const Row *rows,
                                                  int64_t bytes) {
    if (job->format.size == INTS.size)
        run_in_format(job, INTS, to, rows, bytes);
    else if (job->format.size == LONGS.size)
        run_in_format(job, LONGS, to, rows, bytes);
    else
        run_in_format(job, (Format){1, job->format.is_unsigned}, to, rows, bytes);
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

static void run_job(const Job *job, Target to, const Source *sources, Extent extent) {
    const int size = job->format.size, count = job->operation >= CLAMP ? 3 : 2;
    const int64_t bytes = extent.columns * size, whole = bytes & -VECTOR_BYTES;
    for (int64_t row = 0; row < extent.rows; row++) {
        Vec room[MOST_SOURCES], last;
        Row rows[MOST_SOURCES], ends[MOST_SOURCES];
        for (int i = 0; i < count; i++) {
            const char *start = (const char *)sources[i].data + row * sources[i].row_step * size;
            ends[i] = (Row){(const char *)&room[i], 0};
            rows[i] = sources[i].repeats ? ends[i] : (Row){start, -1};
            if (sources[i].repeats)
                room[i] = (Vec)repeated(job->format, start);
            else if (whole < bytes)
                room[i] = read_few(start + whole, bytes - whole);
        }
        char *out = (char *)to.data + row * to.row_step * size;
        if (whole > 0)
            run_vectors(job, out, rows, whole);
        if (whole < bytes) {
            run_vectors(job, (char *)&last, ends, VECTOR_BYTES);
            write_few(out + whole, &last, bytes - whole);
        }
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
