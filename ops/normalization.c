#include "ops/normalization.h"

#include "ops/reduce.h"
#include "ops/support.h"

#include <math.h>

Status mvn_axes(const OpCall *call, unsigned *mask) {
    if (call->in_count > 1)
        return reduce_axes(call, mask);
    const MvnAttrs *attrs = call->attrs;
    const int rank = call->in[0].shape.rank;
    *mask = attrs->listed_axes.count ? 0 : ((1U << rank) - 1) & (~0U << attrs->first_axis);
    for (int i = 0; i < attrs->listed_axes.count; i++) {
        int axis;
        TRY(op_axis(call, attrs->listed_axes.items[i], rank, &axis));
        *mask |= 1U << axis;
    }
    return OVR_OK;
}

double row_sum_of_squares(const Number *items, int64_t length) {
    double total = 0;
    for (int64_t i = 0; i < length; i++)
        total += items[i].real * items[i].real;
    return total;
}

double row_center(Number *items, int64_t length) {
    double total = 0;
    for (int64_t i = 0; i < length; i++)
        total += items[i].real;
    for (int64_t i = 0; i < length; i++)
        items[i].real -= total / (double)length;
    return row_sum_of_squares(items, length) / (double)length;
}

void row_subtract_largest(Number *items, int64_t length, int64_t step) {
    Number largest = {.real = -INFINITY};
    for (int64_t i = 0; i < length; i++)
        largest = number_max(OVR_F64, largest, items[i * step]);
    for (int64_t i = 0; i < length; i++)
        items[i * step].real -= largest.real;
}

void row_softmax(Number *items, int64_t length, int64_t step) {
    row_subtract_largest(items, length, step);
    double total = 0;
    for (int64_t i = 0; i < length; i++) {
        items[i * step].real = exp(items[i * step].real);
        total += items[i * step].real;
    }
    for (int64_t i = 0; i < length; i++)
        items[i * step].real /= total;
}
