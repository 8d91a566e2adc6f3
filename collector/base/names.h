/* Interned strings: equal strings get the same pointer, which lives as long as the table.
 * All zeros is an empty table. */
#ifndef PROF_BASE_NAMES_H
#define PROF_BASE_NAMES_H

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"

struct names {
    ARRAY(char *) strings;
    struct map by_hash;
    struct text scratch;
};

/* The bytes as clean text (see text.h). */
const char *names_clean(struct names *names, const char *bytes, size_t length);

/* The bytes as they are, up to the first zero: for paths that will be opened. */
const char *names_raw(struct names *names, const char *bytes, size_t length);

void names_free(struct names *names);

uint64_t hash_bytes(const char *bytes, size_t length);

#endif
