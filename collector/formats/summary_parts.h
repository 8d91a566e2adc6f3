/* The lines, cells and tables that every report for a terminal is made of. */
#ifndef PROF_FORMATS_SUMMARY_PARTS_H
#define PROF_FORMATS_SUMMARY_PARTS_H

#include "formats/format.h"

void summary_write_headline(FILE *out, const struct report *report);

/* A blank line and a table; nothing if the type is empty. */
void summary_write_sites(FILE *out, const struct report *report, enum type_id type,
                         size_t max_rows);

/* A blank line, then those that bear on a set of types; nothing if there are none. */
void summary_write_warnings(FILE *out, const struct report *report, uint32_t types);

/* Adds "name  file.c:12", with the name made brief. */
void summary_add_place(struct text *text, const struct report *report, const char *name,
                       const char *file, uint32_t line);

/* Adds "name  file.c:12 (via xmalloc) ← caller". */
void summary_add_site(struct text *text, const struct report *report, const struct site *site,
                      const struct type *type);

void summary_write_warning(FILE *out, const struct report *report, const struct warning *warning);

/* The code, or nothing when there is no colour. */
const char *summary_style(const struct report *report, const char *code);

/* Adds a command line, shortened to fit. */
void summary_add_command(struct text *text, const char *command, size_t max_characters);

#endif
