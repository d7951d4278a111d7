#include "tools/ovcheck/comparison.h"

#include <math.h>
#include <string.h>

bool runs_next(Runs *runs) {
    runs->start += runs->count;
    runs->count = min_i64(RUN_LENGTH, tensor_count(runs->first) - runs->start);
    if (runs->count <= 0)
        return false;
    tensor_read(runs->first, runs->start, runs->count, OVR_F64, runs->a);
    if (runs->second)
        tensor_read(runs->second, runs->start, runs->count, OVR_F64, runs->b);
    return true;
}

bool elements_equal(const Tensor *a, const Tensor *b, int64_t index) {
    if (a->type == OVR_STRING || b->type == OVR_STRING) {
        if (a->type != b->type)
            return false;
        const ovr_string x = ((const ovr_string *)a->data)[index];
        const ovr_string y = ((const ovr_string *)b->data)[index];
        return x.size == y.size && (x.size == 0 || memcmp(x.bytes, y.bytes, x.size) == 0);
    }
    if (!type_is_float(a->type) && !type_is_float(b->type))
        return tensor_get_int(a, index) == tensor_get_int(b, index);
    const double x = tensor_get_float(a, index);
    const double y = tensor_get_float(b, index);
    return x == y || (isnan(x) && isnan(y));
}

typedef struct {
    double error, actual, expected, product, unmasked_error, unmasked_expected;
} SquareSums;

static const double MASKED = -5000; // models mask with -10000 or less

static double ratio_of_norms(double error_squares, double expected_squares) {
    const double ratio = error_squares == 0 ? 0 : sqrt(error_squares / expected_squares);
    return isnan(ratio) ? INFINITY : ratio;
}

static inline void note_error(Comparison *result, int64_t position, double error, double expected) {
    result->unequal++;
    if (error > result->max_absolute) {
        result->max_absolute = error;
        result->worst = position;
    }
    if (expected != 0 && error > result->max_relative * fabs(expected))
        result->max_relative = error / fabs(expected);
}

static void add_run(Comparison *result, SquareSums *sums, const Runs *runs) {
    const bool exact = !type_is_float(runs->first->type) && !type_is_float(runs->second->type);
    SquareSums run = *sums;
    for (int64_t i = 0; i < runs->count; i++) {
        const double actual = runs->a[i], expected = runs->b[i];
        const int64_t position = runs->start + i;
        if (!isfinite(actual) || !isfinite(expected)) {
            result->actual_nans += isnan(actual) != 0;
            result->expected_nans += isnan(expected) != 0;
            if (!elements_equal(runs->first, runs->second, position)) {
                note_error(result, position, INFINITY, 1);
                run.error = INFINITY;
            }
            continue;
        }
        double error = fabs(actual - expected);
        if (exact && error == 0 && !elements_equal(runs->first, runs->second, position))
            error = 1; // integers that a double cannot tell apart
        if (error > 0)
            note_error(result, position, error, expected);
        run.error += error * error;
        run.actual += actual * actual;
        run.expected += expected * expected;
        run.product += actual * expected;
        if (expected > MASKED) {
            run.unmasked_error += error * error;
            run.unmasked_expected += expected * expected;
        }
    }
    *sums = run;
}

static void compare_strings(Comparison *result, const Tensor *actual, const Tensor *expected) {
    for (int64_t i = 0; i < result->count; i++)
        if (!elements_equal(actual, expected, i))
            note_error(result, i, INFINITY, 1);
    result->relative_l2 = result->max_absolute;
    result->cosine = result->unequal == 0;
}

Comparison compare_tensors(const Tensor *actual, const Tensor *expected) {
    if (!shape_equal(&actual->shape, &expected->shape))
        return (Comparison){.max_absolute = INFINITY,
                            .max_relative = INFINITY,
                            .relative_l2 = INFINITY,
                            .worst = -1};
    Comparison result = {.same_shape = true, .count = tensor_count(actual), .worst = -1};
    if (actual->type == OVR_STRING || expected->type == OVR_STRING) {
        compare_strings(&result, actual, expected);
        return result;
    }
    SquareSums sums = {0};
    for (Runs runs = {actual, expected}; runs_next(&runs);)
        add_run(&result, &sums, &runs);
    const double norms = sqrt(sums.actual) * sqrt(sums.expected);
    result.relative_l2 = ratio_of_norms(sums.error, sums.expected);
    result.unmasked_l2 = ratio_of_norms(sums.unmasked_error, sums.unmasked_expected);
    result.cosine = result.unequal == 0 ? 1 : norms > 0 ? sums.product / norms : 0;
    return result;
}

Magnitude measure_magnitude(const Tensor *tensor) {
    Magnitude magnitude = {0};
    for (Runs runs = {tensor}; tensor->type != OVR_STRING && runs_next(&runs);)
        for (int64_t i = 0; i < runs.count; i++) {
            if (!isfinite(runs.a[i]))
                magnitude.not_finite++;
            else if (fabs(runs.a[i]) > magnitude.peak)
                magnitude.peak = fabs(runs.a[i]);
        }
    return magnitude;
}

Shape index_of(const Shape *shape, int64_t position) {
    Shape index = *shape;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index.dims[axis] = position % shape->dims[axis];
        position /= shape->dims[axis];
    }
    return index;
}

ShapeText index_text(const Shape *shape, int64_t position) {
    const Shape index = index_of(shape, position);
    return shape_text(&index);
}
