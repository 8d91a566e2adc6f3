/* Reads any file that prof understands: a recording, or another tool's profile. */
#ifndef PROF_IMPORT_IMPORT_H
#define PROF_IMPORT_IMPORT_H

#include "base/error.h"
#include "profile/profile.h"

/* Adds the file to the profile, after what it holds. The format is told by content, gzipped or
 * not. The path "-" is standard input. After a failure the profile is fit only to be freed. */
bool import_read(struct profile *profile, const char *path, struct error *error);

#endif
