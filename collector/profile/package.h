/* Tells the code that a package manager installed, such as pip, npm, Composer or cargo, from the
 * user's own. It goes by the folders that they install into. */
#ifndef PROF_PROFILE_PACKAGE_H
#define PROF_PROFILE_PACKAGE_H

#include "profile/code.h"

/* Part of a path, so not terminated. */
struct package_name {
    const char *start;
    size_t length; /* 0 for no package. */
};

struct package_name package_of_path(const char *path);

/* By the shared library that it is in, or else by its source file. */
struct package_name package_of_function(const struct code *code, const struct function *function);

static inline bool package_holds(const struct code *code, const struct function *function)
{
    return package_of_function(code, function).length > 0;
}

#endif
