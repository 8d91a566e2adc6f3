/* The one screen that a run ends with. */
#ifndef PROF_FORMATS_SUMMARY_H
#define PROF_FORMATS_SUMMARY_H

#include "formats/report.h"

/* The headline, the costliest spans, the top sites of wall time, CPU time, allocation and live
 * heap, then warnings. */
void summary_write(FILE *out, const struct report *report);

#endif
