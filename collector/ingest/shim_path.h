/* Finds libprof.so, from where prof itself is. */
#ifndef PROF_INGEST_SHIM_PATH_H
#define PROF_INGEST_SHIM_PATH_H

#include "base/error.h"

#define SHIM_NAME "libprof.so"

/* An absolute path that is fit for LD_PRELOAD, or NULL. The caller frees it. */
char *shim_path_find(struct error *error);

/* A value for LD_PRELOAD that keeps the other libraries, which may be NULL. The caller frees it. */
char *shim_path_before(const char *shim, const char *others);

#endif
