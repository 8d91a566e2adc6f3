/* The output formats. A new one is a file with a writer, and a row in format.c. */
#ifndef PROF_FORMATS_FORMAT_H
#define PROF_FORMATS_FORMAT_H

#include <stdio.h>

#include "analysis/arrange.h"
#include "analysis/findings.h"
#include "analysis/query.h"
#include "base/error.h"
#include "profile/profile.h"

/* All that a writer is given. It makes the folds that it needs. */
struct report {
    const struct profile *profile; /* With its symbols resolved. */
    const struct query *query;
    const struct findings *findings; /* For that query. */
    const char *recording;           /* The file's path as clean text, for suggesting commands. */
    size_t limit;                    /* The most rows to list; 0 for the format's default. */
    size_t columns;                  /* The terminal's width; 0 when it is not one. */
    bool colour;
    bool embeds_source;        /* In a page. */
    const struct leaks *leaks; /* For `prof leaks`; otherwise NULL. */
};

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

/* The call tree for the report's query. The caller frees it. */
struct fold *report_fold(const struct report *report);

/* The costs that the report's query picks. The caller frees them. */
struct selection *report_selection(const struct report *report);

/* What to call a type in another tool's format: its name, or that of the event that it counts. */
const char *format_type_name(const struct profile *profile, enum type_id type);

extern const struct format format_table[];
extern const size_t format_table_length;

/* Each gives NULL when no format fits. */
const struct format *format_named(const char *name);
const struct format *format_for_path(const char *path);

/* What arrange_apply() must do for it. */
enum arrangement format_arrangement(const struct format *format);

#endif
