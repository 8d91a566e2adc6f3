/* From a command line to a profile out of the store of `prof serve`.
 * The operands then name no files: each is LABEL=VALUE, or a range SINCE..UNTIL. */
#ifndef PROF_CLI_STORE_QUERY_H
#define PROF_CLI_STORE_QUERY_H

#include "cli/options.h"

/* Whether any flag of flags_add_store() was given. */
bool store_query_is_asked(const struct options *options);

/* A length of time ago, or a time by the calendar. */
bool store_query_parse_time(const char *text, int64_t *unix_us, struct error *error);

/* The store that was named, or else the usual one. The caller frees it. NULL on failure. */
char *store_query_folder(const struct options *options, struct error *error);

/* One word that names the store to another command. The caller frees it. */
char *store_query_as_flag(const struct options *options);

/* NULL on failure, and when nothing is selected. */
struct profile *store_query_read(const struct options *options, struct error *error);

#endif
