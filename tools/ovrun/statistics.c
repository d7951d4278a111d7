#include "tools/ovrun/statistics.h"

#include <math.h>

enum { CHUNK = 512, LANES = 4 };

// Sums are taken around the first value, so that a large mean does not swamp the deviation.
typedef struct {
    double sum[LANES], squares[LANES], min[LANES], max[LANES];
} Lanes;

// Counts and removes the others, and returns how many finite values there are.
static int64_t keep_finite(double *values, int64_t count, Statistics *result) {
    int64_t kept = 0;
    while (kept < count && isfinite(values[kept]))
        kept++;
    for (int64_t i = kept; i < count; i++) {
        if (isfinite(values[i]))
            values[kept++] = values[i];
        else
            ++*(isnan(values[i]) ? &result->nan_count : &result->infinite_count);
    }
    return kept;
}

// Pads the values with the origin, which changes no result.
static void add_chunk(double *values, int64_t count, double origin, Statistics *result, double *sum,
                      double *squares) {
    Lanes lanes = {0};
    for (int i = 0; i < LANES; i++)
        lanes.min[i] = lanes.max[i] = values[count + i] = origin;
    for (const double *value = values; value < values + count; value += LANES) {
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            lanes.sum[i] += value[i] - origin;
            lanes.squares[i] += (value[i] - origin) * (value[i] - origin);
            lanes.min[i] = lanes.min[i] < value[i] ? lanes.min[i] : value[i];
            lanes.max[i] = lanes.max[i] > value[i] ? lanes.max[i] : value[i];
        }
    }
    for (int i = 0; i < LANES; i++) {
        *sum += lanes.sum[i];
        *squares += lanes.squares[i];
        result->min = fmin(result->min, lanes.min[i]);
        result->max = fmax(result->max, lanes.max[i]);
    }
}

Statistics statistics_of(const Tensor *tensor) {
    Statistics result = {.min = INFINITY, .max = -INFINITY};
    double origin = 0, sum = 0, squares = 0;
    int64_t finite = 0;
    for (int64_t start = 0, count = tensor_count(tensor); start < count; start += CHUNK) {
        double values[CHUNK + LANES];
        const int64_t length = min_i64(CHUNK, count - start);
        tensor_read(tensor, start, length, OVR_F64, values);
        const int64_t kept = keep_finite(values, length, &result);
        if (kept == 0)
            continue;
        origin = finite ? origin : values[0];
        finite += kept;
        add_chunk(values, kept, origin, &result, &sum, &squares);
    }
    if (!finite)
        return (Statistics){NAN, NAN, NAN, NAN, result.nan_count, result.infinite_count};
    const double shift = sum / (double)finite;
    result.mean = origin + shift;
    result.deviation = sqrt(fmax(squares / (double)finite - shift * shift, 0));
    return result;
}
