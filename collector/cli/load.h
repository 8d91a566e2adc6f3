/* From the files on a command line to a report that any format can write. */
#ifndef PROF_CLI_LOAD_H
#define PROF_CLI_LOAD_H

#include "cli/options.h"

struct loaded {
    struct profile *profile;
    struct findings *findings;
    struct query query;   /* The options', with the type that an imported file chose. */
    struct report report; /* Borrows the three above, and the options. */
};

/* Whether the output can show when each sample was taken, as the page does. */
enum sample_times { SAMPLE_TIMES_UNUSED, SAMPLE_TIMES_SHOWN };

/* Reads the operands. Free it whether or not it succeeds. */
bool loaded_read(struct loaded *loaded, const struct options *options, enum sample_times times,
                 struct error *error);

/* Fills in the rest, for a profile whose symbols are resolved. */
void loaded_analyse(struct loaded *loaded, const struct options *options, const char *recording);

void loaded_free(struct loaded *loaded);

#endif
