#include "tests/support/checks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void check_error(Status status, const Error *error, const char *words, const char *file, int line) {
    if (status == OVR_OK)
        test_fail(file, line, "expected an error with \"%s\", but the call succeeded", words);
    if (!strstr(error->message, words))
        test_fail(file, line, "expected an error with \"%s\", not \"%s\"", words, error->message);
}

static bool floats_match(double actual, double expected, double tolerance) {
    if (!isfinite(expected))
        return isnan(expected) ? isnan(actual) : actual == expected;
    return fabs(actual - expected) <= tolerance * fmax(1, fabs(expected));
}

static Status elements_match(const Tensor *actual, const Tensor *expected, int64_t i,
                             double tolerance, Error *error) {
    if (expected->type == OVR_STRING) {
        const ovr_string got = ((const ovr_string *)actual->data)[i];
        const ovr_string want = ((const ovr_string *)expected->data)[i];
        REQUIRE(got.size == want.size && (!got.size || !memcmp(got.bytes, want.bytes, got.size)),
                error, "string %" PRId64 " differs", i);
    } else if (type_is_float(expected->type)) {
        const double got = tensor_get_float(actual, i);
        const double want = tensor_get_float(expected, i);
        REQUIRE(floats_match(got, want, tolerance), error,
                "element %" PRId64 " is %.9g, expected %.9g", i, got, want);
    } else {
        const int64_t got = tensor_get_int(actual, i);
        const int64_t want = tensor_get_int(expected, i);
        REQUIRE(got == want, error, "element %" PRId64 " is %" PRId64 ", expected %" PRId64, i, got,
                want);
    }
    return OVR_OK;
}

Status tensors_match(const Tensor *actual, const Tensor *expected, double tolerance, Error *error) {
    REQUIRE(actual->type == expected->type ||
                (type_is_float(actual->type) && type_is_float(expected->type)),
            error, "the type is %s, expected %s", type_name(actual->type),
            type_name(expected->type));
    REQUIRE(shape_equal(&actual->shape, &expected->shape), error, "the shape is %s, expected %s",
            shape_text(&actual->shape).text, shape_text(&expected->shape).text);
    const int64_t count = tensor_count(expected);
    for (int64_t i = 0; i < count; i++)
        TRY(elements_match(actual, expected, i, tolerance, error));
    return OVR_OK;
}
