/* Finds the perf map of a module of generated code, and decides whether to believe it.
 * Anyone can write to the folder that holds it, and pids are reused. */
#ifndef PROF_SYMBOLS_PERF_MAP_FILE_H
#define PROF_SYMBOLS_PERF_MAP_FILE_H

#include "symbols/perf_map.h"
#include "symbols/roots.h"

/* Set the descriptor to -1, and the rest to zero. */
struct perf_map_file {
    const struct root *root;
    int descriptor;
    uint64_t read_bytes;
    struct perf_map map;
};

/* Opens the file if it is not open, and adds what is new in it to the map. */
enum map_trouble perf_map_file_read(struct perf_map_file *file, struct roots *roots,
                                    const struct module *module);

/* Only opens it. */
enum map_trouble perf_map_file_open(struct perf_map_file *file, struct roots *roots,
                                    const struct module *module);

/* Forgets what was read, so that a file which was written anew is read from its start. */
void perf_map_file_rewind(struct perf_map_file *file);

/* Removes it, if it is open and its name has not gone to another file. */
void perf_map_file_remove(const struct perf_map_file *file, const struct module *module);

void perf_map_file_close(struct perf_map_file *file);

#endif
