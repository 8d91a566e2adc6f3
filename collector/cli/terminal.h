/* Messages on stderr, and what a terminal can show. Whatever a message quotes stays text. */
#ifndef PROF_CLI_TERMINAL_H
#define PROF_CLI_TERMINAL_H

#include "formats/format.h"

/* One line. */
void terminal_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the cause and the next step, and gives the status back. */
int terminal_fail(const struct error *error, int status);

/* Those that bear on the query's type, one a line. */
void terminal_say_warnings(const struct report *report);

/* A terminal that takes escape codes. */
bool terminal_is_capable(int descriptor);

bool terminal_has_colour(int descriptor);

/* 0 if it is not a terminal. */
size_t terminal_columns(int descriptor);

/* Sets the report's colour and width for where it will be written. */
void terminal_fit_report(struct report *report, int descriptor);

#endif
