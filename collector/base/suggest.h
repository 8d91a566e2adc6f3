/* Choosing a word from a list, with help for a mistyped one. */
#ifndef PROF_BASE_SUGGEST_H
#define PROF_BASE_SUGGEST_H

#include <stddef.h>

#include "base/error.h"

/* The name that the word was most likely meant to be, or NULL. */
const char *suggest_nearest(const char *word, const char *const *names, size_t count);

/* Finds the word, or fails with an error that lists the names. `what` is such as "format". */
bool suggest_choose(const char *what, const char *word, const char *const *names, size_t count,
                    size_t *chosen, struct error *error);

#endif
