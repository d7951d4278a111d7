// How failures travel: a status is returned, and an Error holds the words.
#pragma once

#include "ovrun.h"

#include <stdarg.h>

typedef ovr_status Status;
typedef ovr_error Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_vformat(Error *error, const char *format, va_list arguments);
// Puts "context: " before the message, as it passes up through a file or a layer.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Macros, so that static analysis sees that these are never OVR_OK.
#define INVALID(error, ...) (error_format(error, __VA_ARGS__), OVR_INVALID)
#define UNSUPPORTED(error, ...) (error_format(error, __VA_ARGS__), OVR_UNSUPPORTED)
#define IO_FAILURE(error, ...) (error_format(error, __VA_ARGS__), OVR_IO)
#define NO_MEMORY(error) (error_format(error, "out of memory"), OVR_NO_MEMORY)

// For work that can be done without: the only failure that it passes on is a lack of memory.
static inline Status tolerate(Status status, bool *succeeded) {
    *succeeded = status == OVR_OK;
    return status == OVR_NO_MEMORY ? status : OVR_OK;
}

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const Status tried_ = (expression);                                                        \
        if (tried_ != OVR_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

#define REQUIRE(condition, error, ...) TRY((condition) ? OVR_OK : INVALID(error, __VA_ARGS__))
#define REQUIRE_MEMORY(pointer, error) TRY((pointer) ? OVR_OK : NO_MEMORY(error))
