/* The paths that prof writes to: their fields, and the folders that they need. */
#ifndef PROF_INGEST_OUTPUT_PATH_H
#define PROF_INGEST_OUTPUT_PATH_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/array.h"

struct path_fields {
    const char *name;
    uint32_t pid;
    time_t time;
};

/* Those that were made for a path, outermost first. All zeros is none. */
struct made_folders {
    ARRAY(char *) paths;
};

/* Fills in {name}, {pid} and {timestamp}. The caller frees the result. */
char *output_path_expand(const char *pattern, const struct path_fields *fields);

/* Makes the missing folders above a file. False, with errno set, if one cannot be made. */
bool output_path_make_folders(const char *path, struct made_folders *made);

/* Removes those that are still empty, and frees the list. */
void output_path_drop_unused(struct made_folders *made);

/* Whether both exist and are one file. The other may be NULL. */
bool output_path_is_same(const char *path, const char *other_path);

#endif
