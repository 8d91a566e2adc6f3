/* The output formats. A new one is a file with a writer, and a row in format.c. */
#ifndef PROF_FORMATS_FORMAT_H
#define PROF_FORMATS_FORMAT_H

#include <stdio.h>

#include "analysis/arrange.h"
#include "analysis/query.h"
#include "base/error.h"
#include "formats/report.h"
#include "profile/profile.h"

enum { FORMAT_MAX_EXTENSIONS = 4 };

struct format {
    const char *name;
    const char *extensions[FORMAT_MAX_EXTENSIONS]; /* With their dots. Those left over are NULL. */
    const char *prefix; /* Of a file name with no known extension; may be NULL. */
    const char *meaning;
    bool shows_warnings; /* If not, the caller shows them some other way. */
    bool shows_times;    /* It needs to know when each sample was taken. */
    bool is_binary;
    /* The caller checks the stream for write errors. Each writer is declared in a header of its
     * own: html_write in formats/html.h, and so on. */
    bool (*write)(FILE *out, const struct report *report, struct error *error);
};

/* What to call a type in another tool's format: its name, or that of the event that it counts. */
const char *format_type_name(const struct profile *profile, enum type_id type);

extern const struct format format_table[];
extern const size_t format_table_length;

/* Each gives NULL when no format fits. */
const struct format *format_named(const char *name);
const struct format *format_for_path(const char *path);

/* Fails with an error that lists the formats. */
bool format_choose(const char *name, const struct format **format, struct error *error);

/* What arrange_apply() must do for it. */
enum arrangement format_arrangement(const struct format *format);

#endif
