/* Loads a shared library when it is first needed. libcurl and libmicrohttpd bring some thirty
 * others, which would slow the start of every command. */
#ifndef PROF_BASE_LIBRARY_H
#define PROF_BASE_LIBRARY_H

#include <stddef.h>

#include "base/error.h"

/* For a list of functions, written as a macro that applies its argument to each. The first makes
 * the members of a structure of pointers, and the second the names to fill it from. */
#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

/* Fills in a pointer for each name, up to a NULL. The library stays loaded. */
bool library_load(const char *file, const char *package, const char *const *names, void *pointers,
                  struct error *error);

#endif
