/* The part of the summary that shows a process tree over time. */
#ifndef PROF_FORMATS_SUMMARY_JOBS_H
#define PROF_FORMATS_SUMMARY_JOBS_H

#include "formats/format.h"

/* A blank line, the longest commands, where one ran alone, and time by program. Nothing unless
 * the findings have jobs. */
void summary_jobs_write(FILE *out, const struct report *report);

#endif
