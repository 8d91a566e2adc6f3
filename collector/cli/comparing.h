/* What `prof diff` and `prof compare` share. */
#ifndef PROF_CLI_COMPARING_H
#define PROF_CLI_COMPARING_H

#include "cli/load.h"
#include "formats/comparison_format.h"

/* Verdicts on functions need more samples than a first look does. */
#define COMPARE_CPU_HZ "999"

/* Refuses an output that could not be written, before any work is done. */
bool comparing_check(const struct options *options, struct error *error);

/* The options with which loaded_read() reads one side. They borrow the path, and must outlive what
 * is read. */
struct options comparing_side(const struct options *options, char **path);

/* One side of a pair. */
struct compared {
    const struct loaded *loaded;
    struct selection *selection;
    const char *label;
    const struct run_times *times; /* NULL unless prof ran it just now. */
};

/* Frees the selections. */
void comparing_add(struct comparison *comparison, const struct compared pair[SIDES]);

/* Finishes the comparison, and writes it where and how the options say. */
bool comparing_present(struct comparison *comparison, const struct options *options,
                       struct error *error);

#endif
