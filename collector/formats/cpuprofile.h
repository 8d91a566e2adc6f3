/* V8's JSON for CPU profiles. It holds one thread and only time, so threads are laid end to end,
 * and other units are refused. */
#ifndef PROF_FORMATS_CPUPROFILE_H
#define PROF_FORMATS_CPUPROFILE_H

#include "formats/format.h"

bool cpuprofile_write(FILE *out, const struct report *report, struct error *error);

#endif
