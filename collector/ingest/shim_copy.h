/* A copy of libprof.so for commands that root runs, whose children may become any user. */
#ifndef PROF_INGEST_SHIM_COPY_H
#define PROF_INGEST_SHIM_COPY_H

#define SHIM_COPY_FOLDER "/var/cache/prof"

/* The path of a copy that every user can load. NULL if the shim itself is one, if prof is not run
 * by root, or if no copy can be made. The caller frees it. */
char *shim_copy_for_all_users(const char *shim);

#endif
