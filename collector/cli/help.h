/* What is made from the tables of commands and flags: help, man pages and completion. */
#ifndef PROF_CLI_HELP_H
#define PROF_CLI_HELP_H

#include "cli/commands.h"

/* Both write to stdout. */
void help_write_overview(void);
void help_write_command(const struct command *command, const struct flags *flags);

/* False, with nothing written, if no family of flags has that name. */
bool help_write_topic(const char *name);

/* A command's man page, or with NULL that of prof itself. */
void manual_write(const struct command *command);

/* The words that the last of these could become, each with a tab and its meaning. None means that a
 * file's name is wanted. */
void completion_write(char *const *words, size_t count);

#endif
