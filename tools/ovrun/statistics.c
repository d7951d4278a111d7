#include "tools/ovrun/statistics.h"

#include <math.h>

enum { CHUNK = 512 };

Statistics statistics_of(const Tensor *tensor) {
    Statistics result = {.min = INFINITY, .max = -INFINITY};
    // Sums are taken around the first value, so that a large mean does not swamp the deviation.
    double origin = 0, sum = 0, squares = 0;
    int64_t finite = 0;
    for (int64_t start = 0, count = tensor_count(tensor); start < count; start += CHUNK) {
        double values[CHUNK];
        const int64_t length = min_i64(CHUNK, count - start);
        tensor_read(tensor, start, length, OVR_F64, values);
        for (const double *value = values; value < values + length; value++) {
            if (!isfinite(*value)) {
                ++*(isnan(*value) ? &result.nan_count : &result.infinite_count);
                continue;
            }
            origin = finite++ ? origin : *value;
            sum += *value - origin;
            squares += (*value - origin) * (*value - origin);
            result.min = *value < result.min ? *value : result.min;
            result.max = *value > result.max ? *value : result.max;
        }
    }
    if (!finite)
        return (Statistics){NAN, NAN, NAN, NAN, result.nan_count, result.infinite_count};
    const double shift = sum / (double)finite;
    result.mean = origin + shift;
    result.deviation = sqrt(fmax(squares / (double)finite - shift * shift, 0));
    return result;
}
