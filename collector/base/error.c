#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    error->next_step[0] = '\0';
    return false;
}

bool error_advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->next_step, sizeof error->next_step, format, arguments);
    va_end(arguments);
    return false;
}

bool error_place(struct error *error, const char *format, ...)
{
    struct error inner = *error;
    char place[ERROR_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", place, inner.cause);
    return error_advise(error, "%s", inner.next_step);
}
