/* Writing a report to a file or to stdout. */
#ifndef PROF_CLI_OUTPUT_H
#define PROF_CLI_OUTPUT_H

#include "formats/format.h"

/* A path of NULL or "-" is stdout. A regular file is replaced only once the new one is whole, and a
 * recording is never replaced. */
bool output_write(const char *path, const struct format *format, struct report report,
                  struct error *error);

/* The page beside a recording. The path was not the user's choice, so a link there is replaced and
 * not followed. */
bool output_write_page(const char *path, struct report report, struct error *error);

/* Fails if any write to the stream has. */
bool output_flush(FILE *out, const char *name, struct error *error);

/* "app.prof" gives "app.html". The caller frees it. */
char *output_page_path(const char *recording);

/* The format that was chosen, or else the one that the path's extension names, or else text. */
const struct format *output_format(const struct format *chosen, const char *path);

/* Empties or makes the file, and gives a page the mode 0600. NULL, with errno set, on failure. */
FILE *output_open(const char *path, const struct format *format);

/* Refuses a path that output_write() would, before there is anything to lose. */
bool output_check(const char *path, struct error *error);

#endif
