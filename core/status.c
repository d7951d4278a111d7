#include "core/status.h"

#include <stdio.h>

void error_vformat(Error *error, const char *format, va_list arguments) {
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

void error_format(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vformat(error, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    // The context is cut short before the cause is.
    char context[sizeof error->message / 3];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    const Error cause = *error;
    error_format(error, "%s: %s", context, cause.message);
}
