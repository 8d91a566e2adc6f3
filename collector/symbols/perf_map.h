/* The entries of a perf map: lines of "START SIZE name", in hex, which a runtime appends as it
 * generates code. All zeros is an empty map. */
#ifndef PROF_SYMBOLS_PERF_MAP_H
#define PROF_SYMBOLS_PERF_MAP_H

#include "profile/code.h"

struct perf_map_entry {
    uint64_t start;
    uint32_t size_bytes;
    uint32_t name_offset;
};

struct perf_map {
    ARRAY(struct perf_map_entry) entries;
    struct text names; /* Each ends with a zero byte. */
    struct text line;  /* What has come of one that has no end yet. */
    size_t bad_line_count;
    bool is_in_pattern; /* The last entry was a regular expression, which can hold line breaks. */
};

/* Takes the file's next bytes, which must stay under 4 GiB in all. They may end within a line. */
void perf_map_add(struct perf_map *map, const char *bytes, size_t size_bytes);

/* Gives each of these locations that an entry covers its frame, from the newest such entry.
 * Reorders them, and returns how many are left unnamed, which it moves to the front. */
size_t perf_map_name(const struct perf_map *map, struct code *code, uint32_t *locations,
                     size_t count);

void perf_map_free(struct perf_map *map);

#endif
