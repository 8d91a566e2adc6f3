/* What a format is asked to write. It borrows everything. */
#ifndef PROF_FORMATS_REPORT_H
#define PROF_FORMATS_REPORT_H

#include "analysis/findings.h"

#include <stdio.h>

/* All that a writer is given. It makes the folds that it needs. */
struct report {
    const struct profile *profile; /* With its symbols resolved. */
    const struct query *query;
    const struct findings *findings; /* For that query. */
    /* If prof chose the query's range, those without it; or NULL. What was lost is only known at
     * exit. */
    const struct findings *whole_run;
    const char *recording; /* The file's path as clean text, for suggesting commands. */
    size_t limit;          /* The most rows to list; 0 for the format's default. */
    size_t columns;        /* The terminal's width; 0 when it is not one. */
    bool colour;
    bool embeds_source;        /* In a page. */
    const struct leaks *leaks; /* For `prof leaks`; otherwise NULL. */
};

/* The call tree for the report's query. The caller frees it. */
struct fold *report_fold(const struct report *report);

/* The costs that the report's query picks. The caller frees them. */
struct selection *report_selection(const struct report *report);

/* One standard deviation of a part of a fold, as findings_error() gives it. */
double report_error(const struct report *report, const struct fold *fold, const struct cost *part);

/* The most rows to list: the report's limit, or else the usual number. */
static inline size_t report_rows(const struct report *report, size_t usual_rows)
{
    return report->limit ? report->limit : usual_rows;
}

/* The count, or the report's limit if that is lower. */
static inline size_t report_limited(const struct report *report, size_t count)
{
    return report->limit && report->limit < count ? report->limit : count;
}

#endif
