/* Finds one of the interpreter's built-in functions without running the interpreter. */
#ifndef PROF_HOOKS_PYTHON_METHOD_H
#define PROF_HOOKS_PYTHON_METHOD_H

#include "hooks/image.h"

typedef void *python_method(void *module, void *no_arguments);

/* The writable variable through which the function of that name is called, or NULL. Only one that
 * takes no arguments is found. */
python_method **python_method_find(const struct image *interpreter, const char *name);

#endif
