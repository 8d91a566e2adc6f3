/* Tells a language's runtime and standard library from the code that a user can change. */
#ifndef PROF_PROFILE_SYSTEM_H
#define PROF_PROFILE_SYSTEM_H

#include "profile/code.h"
#include "wire/wire.h"

bool system_is_interpreter(const struct module *module);
bool system_owns_module(const struct module *module);
bool system_owns_function(const struct function *function, const struct module *module);

/* Whether the file is where only the distribution puts any. */
bool system_owns_path(const char *path);

/* The runtime with a heap of its own that the module is, if any. */
enum wire_runtime system_runtime_of(const struct module *module);

#endif
