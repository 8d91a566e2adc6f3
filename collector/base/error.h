/* Why something failed, and what the user can do about it. Only cli/ prints one. */
#ifndef PROF_BASE_ERROR_H
#define PROF_BASE_ERROR_H

#include <stdbool.h>

enum { ERROR_MAX_BYTES = 1024 };

struct error {
    char cause[ERROR_MAX_BYTES];     /* Lower case, with no full stop. */
    char next_step[ERROR_MAX_BYTES]; /* A sentence, or empty. */
};

/* Both return false, so that a failing function can end with `return error_set(...)`.
 * Setting the cause clears the next step. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool error_advise(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts words and a colon before the cause, and keeps the next step. Returns false too. */
bool error_place(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
