/* The formats of a comparison, and the wording that they share. */
#ifndef PROF_FORMATS_COMPARISON_FORMAT_H
#define PROF_FORMATS_COMPARISON_FORMAT_H

#include "analysis/comparison.h"
#include "formats/format.h"

struct comparison_report {
    const struct comparison *comparison; /* Finished. */
    const struct query *query;
    const char *filter; /* The flags that narrowed both sides; may be empty. */
    size_t limit;       /* The most rows in a list; 0 for the format's default. */
    bool colour;
};

/* The caller checks the stream for write errors. */
typedef bool comparison_writer(FILE *out, const struct comparison_report *report,
                               struct error *error);

comparison_writer comparison_text_write;
comparison_writer comparison_json_write;
comparison_writer comparison_folded_write;
comparison_writer comparison_svg_write;
comparison_writer comparison_html_write;

/* Each shares its name and extension with a row of format_table. The first is the default. */
struct comparison_format {
    const char *name;
    comparison_writer *write;
};

extern const struct comparison_format comparison_format_table[];
extern const size_t comparison_format_table_length;

/* NULL if there is none. */
const struct comparison_format *comparison_format_named(const char *name);

/* Whether a cost reaches --min-percent, on both sides together. */
bool comparison_lists(const struct comparison_report *report, const struct tally *tally);

/* These spell as web/base/change-format.js does. "1.25 s", or "0.031 µs" for one unit of work. */
struct quantity comparison_show(enum unit unit, double amount);

/* "+50.0 ms". */
struct quantity comparison_show_signed(enum unit unit, double amount);

/* "+20.0%", "new" or "gone". */
struct quantity comparison_show_relative(const struct change *change);

/* "+31.0 ms to +69.0 ms", "exact" or "unknown". */
void comparison_add_interval(struct text *text, enum unit unit, const struct change *change);

/* "CPU time, mean of 10 runs each: worse, 1.00 s → 1.05 s, +5.0% (…)" for each total, with the
 * joint between them. The caller frees it. */
char *comparison_headline(const struct comparison *comparison, const char *joint);

#endif
