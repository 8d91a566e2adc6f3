/* A CPU profile of V8's that is already parsed, for the readers of files that hold one or several.
 */
#ifndef PROF_IMPORT_CPUPROFILE_H
#define PROF_IMPORT_CPUPROFILE_H

#include "import/document.h"

/* The thread is importer_thread()'s, or 0. */
void cpuprofile_add(struct importer *importer, const json_t *profile, uint32_t thread);

#endif
