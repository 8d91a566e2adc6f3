/* What can be told from a function's name alone. */
#ifndef PROF_ANALYSIS_FUNCTION_NAMES_H
#define PROF_ANALYSIS_FUNCTION_NAMES_H

#include "base/text.h"

/* Adds a name without its template arguments and inline namespaces: "std::list::push_back". */
void name_add_brief(struct text *text, const char *name);

/* The same, with the template arguments that are nested at most `levels` deep. */
void name_add_nested(struct text *text, const char *name, int levels);

/* Whether it only passes a request for memory on, as xmalloc does. */
bool name_is_of_wrapper(const char *full_name);

/* Whether it only passes an interpreter's call on, as PyObject_Call does. */
bool name_is_of_dispatcher(const char *name);

#endif
