// Assertions on statuses and tensors. They need no test framework, only a test_fail.
#pragma once

#include "core/tensor.h"

// Ends the running test as failed.
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

// These expect an `Error error` in scope.
#define CHECK_OK(call) ((call) == OVR_OK ? (void)0 : FAIL("%s: %s", #call, error.message))
#define CHECK_ERROR(call, words) check_error((call), &error, words, __FILE__, __LINE__)
void check_error(Status status, const Error *error, const char *words, const char *file, int line);

// Shapes and integers must be equal. Floats may differ by `tolerance` times the larger of one and
// the expected magnitude, and may be held in different types. NaN matches NaN.
Status tensors_match(const Tensor *actual, const Tensor *expected, double tolerance, Error *error);
